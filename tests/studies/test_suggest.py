import json

import pytest

from benchmarks import suggest as benchmark
from poda_hf.builder import Inputs, build
from poda_hf.readers import read_records
from poda_hf.studies.suggest.choice import choose
from poda_hf.studies.suggest.doubts import Doubt, doubts
from poda_hf.studies.suggest.pool import sample_pool
from tests.tiny import RECORDS, ROOT, record, spans, write_records

SAMPLE = ROOT / "poda_hf/sample"


def answer(marked, score=1.0):
    return [entity | {"score": score} for entity in record(marked)["entities"]]


def chosen(marked, count, labelled=()):
    """A mention is marked with its type and its doubt: `[Ida|PER 0.9]`."""
    records = list(map(record, marked))
    found = [
        [
            Doubt(e["start"], e["end"], float(e["label"][4:]), frozenset([e["label"][:3]]))
            for e in one["entities"]
        ]
        for one in records
    ]
    return [row for row, _ in choose([one["text"] for one in records], found, count, labelled)]


def test_doubt_is_disagreement_or_a_low_score():
    agreed, disputed = doubts(
        [answer("[Ida|PER] left [New York|LOC]"), answer("[Ida|PER] left New [York|ORG]")]
    )
    assert agreed.size == 0 and disputed == Doubt(9, 17, 1.0, frozenset({"LOC", "ORG"}))
    assert doubts([answer("[Ida|PER]", 0.25)])[0].size == 0.75


def test_a_batch_is_varied():
    pool = [
        "[Ida|PER 1] sold 12 boats to the harbour board last May",
        "[IDA|PER 1] sold 40 boats to the harbour board last June too",
        "Nobody has heard from [Ida|PER 1] since that long storm",
        "A choir from [Oslo|LOC 0.6] sang until well after midnight",
        "Rain kept [Tom|PER 0.1] indoors for most of Sunday",
    ]
    assert chosen(pool, 5) == [2, 3, 4, 0]  # Ida is asked about once, and 1 repeats 0.
    assert not {0, 1} & set(chosen(pool, 5, ["Ida sold 7 boats to the harbour board last May."]))


@pytest.mark.parametrize(
    "rival",
    [
        "[Leeds|ORG 1] 12 7 3 2 21 9 24",
        "[Leeds|ORG 1] " + " ".join(f"w{number}" for number in range(60)),
        " , ".join(f"[N{number}|ORG 0.3]" for number in range(20)),
    ],
    ids=["table", "long", "list"],
)
def test_junk_and_length_do_not_win(rival):
    assert chosen([rival, "Shares in [Acme|ORG 0.8] fell sharply on Monday"], 1) == [1]


def test_the_pool_is_a_capped_sample_of_distinct_sentences():
    texts = [f"line {number}" for number in range(300)]
    pools = [
        sample_pool(({"text": text} for text in order), 30, seed=0, labelled=["LINE  7"])
        for order in ([*texts, "12 - 3", ""], texts[::-1] * 2)
    ]
    first, second = ([one["text"] for one in pool] for pool in pools)
    assert first == second and len(set(first)) == 30
    assert {int(text[5:]) // 100 for text in first} == {0, 1, 2}
    assert (
        len(sample_pool(({"text": text} for text in [*texts, "12 - 3"]), 999, seed=0, labelled=["LINE 7"]))
        == 299
    )


@pytest.mark.parametrize("method", ["tagger", "committee"])
def test_a_document_gives_sentences_as_predict_would_label_them(poda, trained, tmp_path, method):
    texts = [one["text"] for one in read_records(SAMPLE / "test.jsonl")]
    document = " ".join(texts)
    raw = write_records(tmp_path / "raw.jsonl", [{"text": document, "id": "a", "tokens": document.split()}])
    first, second = tmp_path / "first.jsonl", tmp_path / "second.jsonl"
    assert poda("suggest", trained(method), raw, "-n", 4, "--pool", 12, "--output", first).code == 0
    poda("suggest", trained(method), raw, "-n", 4, "--pool", 12, "--output", second, "--exclude", first)
    rows, later = (list(read_records(path)) for path in (first, second))
    assert len({one["text"] for one in rows + later}) == 8
    for one, line in zip(rows, poda("predict", trained(method), first).out.splitlines(), strict=True):
        assert document[one["source_offset"] :].startswith(one["text"]) and len(one["text"]) < 300
        assert spans(one["entities"]) == spans(json.loads(line)["entities"])
        assert one["id"] == "a" and "tokens" not in one


def test_annotation_tools_get_guesses_not_labels(poda, trained, tmp_path):
    raw = write_records(tmp_path / "raw.jsonl", RECORDS[:1])
    done = poda("suggest", trained("tagger"), raw, "--to", "label-studio")
    [task] = json.loads(done.out)
    assert task.keys() == {"data", "predictions"} and "Only 1 sentences" in done.err
    assert [result["value"]["text"] for result in task["predictions"][0]["result"]] == ["Ida", "Leeds"]
    (tasks := tmp_path / "tasks.json").write_text(done.out)
    assert "holds no labelled text" in poda("convert", tasks).err
    assert "still to be labelled" in poda("suggest", trained("tagger"), raw, "--exclude", tasks).err
    doccano = json.loads(poda("suggest", trained("tagger"), raw, "--to", "doccano").out)
    assert doccano["label"] == [[0, 3, "PER"], [9, 14, "LOC"]]
    assert "would overwrite" in poda("suggest", trained("tagger"), raw, "--output", raw).err


def test_the_benchmark_adds_gold_sentences_and_resumes(copying, tmp_path, capsys):
    files = {"train": [SAMPLE / "train.jsonl"], "validation": [SAMPLE / "test.jsonl"]}
    build(["toy_k5", "toy_full"], output_dir=tmp_path / "data", inputs=Inputs(files=files))
    argv = f"--dataset_name {tmp_path}/data --output_dir {tmp_path}/out --corpus toy --splits 1 -n 3".split()
    benchmark.main(argv)
    table = capsys.readouterr().out
    shots, random, suggested = (
        [(one["text"], spans(one["entities"])) for one in call.records] for call in copying
    )
    gold = [(one["text"], spans(one["entities"])) for one in read_records(SAMPLE / "train.jsonl")]
    for arm in (random, suggested):
        assert len(arm) == len(shots) + 3 and all(one in gold and one not in shots for one in arm[-3:])
    benchmark.main(argv)
    assert capsys.readouterr().out == table and "| mean | suggested | 3.0 |" in table and len(copying) == 3
