import json
from pathlib import Path

import torch
from safetensors.torch import load_file

from tests.tiny import BACKBONE_OF, QUICK, RECORDS, flags, launch_two_ranks, spans, write_records


def test_two_ranks_train_as_one_and_predict_each_row_once(backbone, trained, poda, tmp_path):
    records = [*RECORDS, RECORDS[1]]  # An odd number, which the stock loop would pad with duplicates.
    data = write_records(tmp_path / "data.jsonl", records)
    members = {
        method: {"method": method, "model_name_or_path": backbone(name)}
        for method, name in BACKBONE_OF.items()
    }
    settings = QUICK | {
        "members": members,
        "dropout": 0,
        "optim": "sgd",
        "learning_rate": 0.1,
        "warmup_steps": 0,
    }
    train = [
        "train",
        *flags(settings),
        "--train_file",
        str(write_records(tmp_path / "train.jsonl", RECORDS * 2)),
    ]
    job = {
        "model": trained("poda"),
        "arguments": QUICK | {"output_dir": str(tmp_path / "unused")},
        "records": records,
        "folder": str(tmp_path),
        "commands": [
            [*train, "--per_device_train_batch_size=2", f"--output_dir={tmp_path / 'two'}"],
            ["predict", trained("poda"), str(data), "--output", str(tmp_path / "found.jsonl")],
        ],
    }
    launch_two_ranks(Path(__file__).with_name("two_ranks.py"), json.dumps(job))

    gold = [spans(row["entities"]) for row in records]
    for rank in (0, 1):
        result = json.loads((tmp_path / f"rank{rank}.json").read_text())
        assert (result["ranks"], list(map(spans, result["predictions"]))) == (2, gold)
    assert [
        spans(json.loads(line)["entities"]) for line in (tmp_path / "found.jsonl").read_text().splitlines()
    ] == gold

    assert poda(*train, "--per_device_train_batch_size=4", "--output_dir", tmp_path / "one").code == 0
    for name in members:
        one, two = (
            load_file(tmp_path / run / "members" / name / "model.safetensors") for run in ("one", "two")
        )
        torch.testing.assert_close(two, one, atol=1e-5, rtol=1e-3)
