import json
import os
import subprocess
import sys

import pytest

from tests.tiny import NESTED, RECORDS, ROOT, record, write_records


@pytest.fixture
def check(poda, tmp_path, backbone):
    """The JSON report on marked sentences or records, with its findings by kind."""

    def run(*rows, model="t5"):
        path = write_records(tmp_path / "a.jsonl", [record(r) if isinstance(r, str) else r for r in rows])
        done = poda("check", path, "--json", "--model_name_or_path", backbone(model))
        report = json.loads(done.out)
        return report | {"findings": {finding["kind"]: finding for finding in report["findings"]}}

    return run


def test_clean_data(check):
    report = check(*RECORDS)
    assert (report["records"], report["entities"], report["records_without_entities"]) == (4, 7, 1)
    assert report["types"]["LOC"] == {"count": 4, "distinct": 3, "commonest": "Leeds"}
    assert report["tokenizer"]["unknown_share"] == report["mislabeled_as_o"]["mean"] == 0
    assert list(report["findings"]) == ["rare_types"]


def test_overlaps_and_slips(check):
    crossing = {"text": "a b c", "entities": [[0, 3, "X"], [2, 5, "X"]]}
    gapped = {"start": 0, "end": 5, "label": "X", "fragments": [[0, 1], [4, 5]]}
    report = check(
        *NESTED,
        crossing,
        "[[Hull|LOC]|ORG]",
        "[Yor|LOC]k [Bath,|LOC]",
        {"text": "d e f", "entities": [gapped]},
    )
    assert report["nesting"] == {"depth": 2, "inner": 2, "crossing": 1, "same_span": 1}
    examples = {kind: finding["examples"] for kind, finding in report["findings"].items()}
    assert examples["inside_word"] == ["record 5: 'Yor' as 'LOC'"]
    assert examples["stray_punctuation"] == ["record 5: 'Bath,' as 'LOC'"]
    assert examples["discontinuous"] == ["record 6: 'd f' as 'X'"]
    assert "no_negatives" in examples


def test_duplicates_and_conflicts(check):
    report = check("[Ida|PER] left", "[Ida|PER] left", "[Hull|LOC] won", "[Hull|ORG] won", "", "")
    assert (report["duplicates"], report["conflicts"], report["ambiguous_mentions"]) == (1, 1, 1)
    assert report["findings"]["conflicts"]["examples"] == ["records 3, 4: 'Hull won'"]


def test_mislabeled_as_o_counts_whole_words_outside_entities(check):
    report = check(
        "[New York|LOC] , [New York|LOC] and [成都|LOC]",
        "in New  York's [New York Times|ORG], New Yorkers",
        "从成都出发",
    )
    assert report["mislabeled_as_o"] == {"mean": (2 * 1 + 1 * 1) / 4, "strings": 2, "occurrences": 2}


def test_what_a_tokenizer_cannot_represent(check):
    assert check("[Ida|PER] 列车")["tokenizer"]["unknown_share"] == 2 / 5
    assert check("[Ida|PER] 🦩")["findings"]["unknown_characters"]["examples"] == ["'🦩': 1"]
    assert check("[Ida|PER] 🦩", model="rembert")["tokenizer"]["unknown_share"] == 1 / 4
    figures = check("[Ida|PER] 列车", model="roberta")["tokenizer"]
    assert (figures["unknown_share"], figures["split_share"]) == (0, 2 / 5)


def test_offline_it_prints_the_rest_without_torch(tmp_path):
    label = "[bold]\x1b[2J:smile:"
    path = write_records(tmp_path / "a.jsonl", [{"text": "Ida left", "entities": [[0, 3, label]]}])
    script = "import sys; from poda_hf.cli import main; main(); assert not {'torch', 'transformers'} & {*sys.modules}"
    done = subprocess.run(
        [sys.executable, "-c", script, "check", path],
        env=os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "not available" in done.stdout
    assert repr(label) in done.stdout
    assert "\x1b[2J" not in done.stdout
