import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poda_hf.readers import read_records
from poda_hf.studies import trial
from poda_hf.studies.crossval.folds import document_field, group_records, make_folds
from tests.tiny import QUICK, RECORDS, flags, record, write_records


@pytest.fixture
def crossval(poda, tmp_path):
    def run(records, *options):
        data = write_records(tmp_path / "data.jsonl", records)
        return poda("crossval", "--train_file", data, "--output_dir", tmp_path / "out", *options)

    return run


@given(
    st.lists(st.tuples(st.integers(0, 6), st.integers(0, 12), st.booleans()), max_size=30), st.integers(2, 9)
)
def test_no_document_or_text_is_on_both_sides(rows, count):
    records = [*RECORDS] + [
        record(f"[Ida|PER] {'saw' if lower else ' SAW'} {text}") | ({"doc_id": document} if document else {})
        for document, text, lower in rows
    ]
    groups = group_records(records, document_field(records, None))
    folds = make_folds(records, groups, count, seed=1)
    assert len(folds) == min(count, len(groups)) and all(fold.held_out for fold in folds)
    assert sorted(row for fold in folds for row in fold.held_out) == list(range(len(records)))
    for fold in folds:
        sides = [[records[row] for row in side] for side in (fold.held_out, fold.training_rows(records))]
        assert not set.intersection(*({one.get("doc_id") for one in side} - {None} for side in sides))
        assert not set.intersection(*({tuple(one["text"].lower().split()) for one in side} for side in sides))
        assert set(fold.training_rows(records, 0.25)) <= set(fold.training_rows(records, 0.5))


def test_a_rare_type_is_spread_over_the_folds():
    records = [record(f"[Ida|{'RARE' if row < 4 else 'PER'}] {row}") for row in range(40)]
    for seed in range(5):
        folds = make_folds(records, group_records(records, None), 4, seed)
        assert [(sum(row < 4 for row in fold.held_out), len(fold.held_out)) for fold in folds] == [
            (1, 10)
        ] * 4


def test_genia_is_grouped_by_abstract(shared):
    records = list(read_records(shared / "corpora/genia/dev.jsonlines"))
    groups = group_records(records, document_field(records, None))
    assert len(groups) == len({one["doc_id"] for one in records}) < len(records) / 5
    sizes = [len(fold.held_out) for fold in make_folds(records, groups, 5, seed=42)]
    assert max(sizes) < 1.3 * min(sizes)


def test_it_trains_a_model_a_fold(crossval, backbone, poda, tmp_path):
    records = [*RECORDS, record("[Acme|ORG] hired [Tom|PER] .")]
    settings = QUICK | {"model_name_or_path": backbone("roberta"), "label_wording": {"ORG": "firm"}}
    done = crossval(records, "--folds", 2, "--json", *flags(settings))
    found = json.loads(done.out)
    assert [fold["train"] + fold["held_out"] for fold in found["folds"]] == [5, 5]
    assert "No held-out model can find ['ORG']" in done.err
    assert all(dispute["gold"]["label"] != "ORG" for dispute in found["disputes"] if dispute["gold"])
    scored = json.loads(poda("score", tmp_path / "data.jsonl", tmp_path / "out/held_out.jsonl", "--json").out)
    assert scored["per_type"] == found["per_type"]
    assert not list((tmp_path / "out").rglob("*.safetensors"))


def test_planted_mistakes_are_disputed(crossval, copying):
    records = [
        record("[Ida|LOC] left [Leeds|LOC] ."),
        record("[Tom Reed|PER] met Ida in [New York|LOC] ."),
        record("It [rained|PER] all day ."),
        RECORDS[3],
    ]
    found = json.loads(crossval(records, "--json").out)
    assert (
        found["f1_interval"][0] < found["f1"] == pytest.approx(10 / 14)
        and found["f1"] < found["f1_interval"][1]
    )
    listed = [(one["record"], one["kind"]) for one in found["disputes"]]
    assert sorted(listed[:2]) == [(1, "other type"), (2, "unlabelled")] and listed[2:] == [(3, "not found")]
    assert "record 1: labelled [Ida LOC], but the model finds [Ida PER]" in crossval(records).out


def test_it_resumes_and_draws_a_curve(crossval, copying, monkeypatch):
    train_model = trial.train_model

    def interrupted(*arguments):
        if len(copying) == 2:
            raise KeyboardInterrupt
        train_model(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(trial, "train_model", interrupted)
        assert crossval(RECORDS, "--folds", 4).code == 130
    assert crossval(RECORDS, "--folds", 4).code == 0 and len(copying) == 4
    curve = json.loads(crossval(RECORDS, "--folds", 4, "--json", "--curve", 0.5).out)["curve"]
    assert [(point["share"], point["train"]) for point in curve] == [(0.5, 2), (1, 3)]
    assert [len(call.records) for call in copying] == [3] * 4 + [2] * 4


@pytest.mark.parametrize(
    ("records", "options", "message"),
    [
        (RECORDS, ["--folds", 1], "must be 2 or more"),
        (RECORDS, ["--group_by", "file"], "no record has the field 'file'"),
        (RECORDS, ["--eval_file", "x"], "without a dev set"),
        (RECORDS, ["--label_wording", '{"X": "y"}'], "label_wording names ['X']"),
        ([one | {"doc_id": 0} for one in RECORDS], [], "--group_by text"),
        (RECORDS[2:], [], "at least two documents or texts must have one"),
    ],
)
def test_a_mistake_is_named_before_anything_trains(crossval, copying, records, options, message):
    done = crossval(records, *options)
    assert done.code and message in done.err and not copying
