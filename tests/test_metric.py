from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import datasets
import evaluate
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import classification_report

import poda_hf
from poda_hf.errors import PodaError
from poda_hf.readers import read_records

IDA = {"start": 0, "end": 3, "label": "PER"}
LEEDS = {"start": 9, "end": 14, "label": "LOC"}
TEXT = "Ida left Leeds"


@pytest.fixture(scope="module", autouse=True)
def private_caches(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HF_MODULES_CACHE", "HF_METRICS_CACHE"):
            patch.setattr(evaluate.config, name, tmp_path_factory.mktemp("evaluate"))
        yield


@pytest.fixture
def metric():
    return evaluate.load(poda_hf.METRIC_PATH, keep_in_memory=True)


@pytest.mark.parametrize("path", ["metrics/generative_ner", poda_hf.METRIC_PATH], ids=["checkout", "package"])
def test_it_loads_and_scores_spans_and_strings(path, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[1])
    metric = evaluate.load(path)
    assert metric.name == "generative_ner"
    spans = metric.compute(predictions=[[IDA]], references=[[IDA, LEEDS]])
    assert (spans["precision"], spans["recall"], spans["macro_f1"]) == (1, 0.5, 0.5)
    strings = metric.compute(
        predictions=["[[(Ida, PER)]]"], references=[[IDA, LEEDS]], texts=[TEXT], target_format="brackets"
    )
    assert strings == spans


def test_pipeline_output_dataset_columns_and_empty_first_rows(metric):
    gold = datasets.Dataset.from_dict({"text": ["", TEXT], "entities": [[], [IDA, LEEDS]]})
    piped = {"entity_group": "PER", "score": np.float32(0.9), "word": "Ida", "start": np.int64(0), "end": 3}
    predictions = [[], [piped, {**LEEDS, "score": 0.5, "fragments": None}]]
    assert metric.compute(predictions=predictions, references=gold["entities"], texts=gold["text"])["f1"] == 1


def test_rows_accumulate_until_compute(metric):
    metric.add(prediction=[], reference=[])
    metric.add(predictions=[IDA], references=[IDA])
    metric.add(prediction="Leeds = location", reference=[LEEDS], text=TEXT)
    metric.add_batch(predictions=["", "Ida = PER"], references=[[IDA], [IDA]], texts=[TEXT, TEXT])
    scores = metric.compute(predictions=[[LEEDS]], references=[[]])
    assert (scores["correct"], scores["predicted"], scores["support"]) == (3, 4, 4)

    metric.add_batch(predictions=["Ida = person"], references=[[IDA]])
    assert metric.compute(texts=[TEXT])["correct"] == 1


def test_scores_give_a_calibration_error(metric):
    scores = metric.compute(predictions=[[{**IDA, "score": np.float32(0.75)}]], references=[[IDA]])
    assert scores["calibration_error"] == 0.25


def test_no_rows_score_zero(metric):
    assert metric.compute(predictions=[], references=[])["f1"] == 0


def test_invented_items_are_false_positives_and_unreadable_stretches_are_counted(metric):
    generated = ["Ida = person; Bo = person; Leeds = planet", "nonsense"]
    scores = metric.compute(predictions=generated, references=[[IDA, LEEDS], []], texts=[TEXT, TEXT])
    assert (scores["invented"], scores["unreadable"], scores["predicted"]) == (2, 1, 3)
    assert scores["precision"] == pytest.approx(1 / 3)


def test_labels_give_the_wording_and_types_that_the_references_lack(metric):
    given = {"predictions": ["Ida = witness; Leeds = city"], "references": [[IDA]], "texts": [TEXT]}
    assert metric.compute(**given)["invented"] == 2
    scores = metric.compute(**given, labels={"PER": "witness", "LOC": "city"})
    assert (scores["invented"], scores["correct"], scores["per_type"]["LOC"]["predicted"]) == (0, 1, 1)


def test_nested_entities_and_fragments(metric):
    outer = {"start": 0, "end": 14, "label": "ORG"}
    broken = {**outer, "fragments": [[0, 3], [9, 14]]}
    scores = metric.compute(predictions=[[outer, IDA]], references=[[broken, IDA, LEEDS]])
    assert (scores["correct"], scores["nested"]["recall"]) == (1, 0.5)


def test_texts_are_gathered_with_their_rows_from_every_rank():
    def rank(number):
        return metrics[number].compute(
            predictions=[f"{names[number]} = PER"], references=[[IDA]], texts=[names[number]]
        )

    names = ["Ida", "Bob"]
    metrics = [evaluate.load(poda_hf.METRIC_PATH, num_process=2, process_id=n, timeout=20) for n in (0, 1)]
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(rank, (0, 1))
    assert (first["correct"], second) == (2, None)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"predictions": ["Ida = PER"]}, "need `texts`"),
        ({"io": True}, "needs the texts"),
        ({"predictions": [[], []]}, "as long as references"),
        ({"texts": [TEXT, TEXT]}, "texts must be a list as long"),
        ({"texts": [["Ida", "left"]]}, "not a list of tokens"),
        ({"predictions": [["B-PER", "O"]]}, r"predictions\[0\]: an entity needs"),
        ({"predictions": [[{**IDA, "start": 0.5}]]}, "whole numbers"),
        ({"predictions": [[{**IDA, "start": 3}]]}, "start < end"),
        ({"predictions": [[{**IDA, "label": 1}]]}, "a label must be a string"),
        ({"predictions": [IDA]}, "must be a list of entities, not dict"),
        ({"references": [None]}, r"references\[0\] must be a list of entities"),
        ({"predictions": [""], "texts": [TEXT], "target_format": "xml"}, "choose from compact, brackets"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_rows_behind(metric, arguments, cause):
    right = {"predictions": [[IDA]], "references": [[IDA]]}
    with pytest.raises(PodaError, match=cause):
        metric.compute(**right | arguments)
    assert metric.compute(**right)["support"] == 1


def lay_out(runs):
    """(label or None, length) runs as BIO tags, and as entities in a text of one-letter words."""
    tags, entities = [], []
    for label, length in runs:
        if label:
            entities.append({"start": 2 * len(tags), "end": 2 * (len(tags) + length) - 1, "label": label})
        tags += [f"B-{label}", *[f"I-{label}"] * (length - 1)] if label else ["O"] * length
    return tags + ["O"] * (12 - len(tags)), entities


RUNS = st.lists(st.tuples(st.sampled_from([None, "PER", "LOC", "ORG"]), st.integers(1, 2)), max_size=6)


@given(rows=st.lists(st.tuples(RUNS, RUNS), max_size=5), io=st.booleans())
def test_it_agrees_with_seqeval_on_flat_data(metric, rows, io):
    rows = [*rows, ([], [("PER", 1)])]  # seqeval has no average over no types.
    (predicted_tags, predicted), (gold_tags, gold) = (
        zip(*map(lay_out, side), strict=True) for side in zip(*rows, strict=True)
    )
    true, guessed = (
        [[tag.replace("B-", "I-") if io else tag for tag in tags] for tags in side]
        for side in (gold_tags, predicted_tags)
    )
    report = classification_report(true, guessed, output_dict=True, zero_division=0)
    scores = metric.compute(predictions=predicted, references=gold, texts=["w " * 12] * len(rows), io=io)

    assert scores["macro_f1"] == pytest.approx(report.pop("macro avg")["f1-score"])
    del report["weighted avg"]
    ours = {**scores["per_type"], "micro avg": scores}
    assert ours.keys() == report.keys()
    for name, theirs in report.items():
        assert [ours[name][key] for key in ("precision", "recall", "f1", "support")] == pytest.approx(
            [theirs[key] for key in ("precision", "recall", "f1-score", "support")]
        )


def test_io_counts_conll_as_entlm_does(metric, shared):
    records = list(read_records(shared / "corpora/conll2003/test.txt"))
    gold, texts = [record["entities"] for record in records], [record["text"] for record in records]
    supports = [
        metric.compute(predictions=gold, references=gold, texts=texts, io=io)["support"]
        for io in (False, True)
    ]
    assert supports == [5648, 5628]
