import json

import pytest

from poda_hf.errors import PodaError
from poda_hf.reports.scores import print_scores
from poda_hf.scoring import score


def entity(start, end, label, **more):
    return {"start": start, "end": end, "label": label, **more}


def test_offsets_label_and_row_must_all_match():
    gold = [[entity(0, 3, "PER"), entity(9, 14, "LOC")], [entity(5, 8, "PER")]]
    predicted = [
        [entity(0, 3, "PER", score=0.9), entity(9, 14, "ORG"), entity(5, 8, "PER")],
        [entity(5, 9, "PER")],
    ]
    scores = score(predicted, gold)
    assert (scores["correct"], scores["predicted"], scores["support"]) == (1, 4, 3)
    assert (scores["precision"], scores["recall"], scores["f1"]) == pytest.approx((1 / 4, 1 / 3, 2 / 7))
    assert {label: row["f1"] for label, row in scores["per_type"].items()} == {"LOC": 0, "ORG": 0, "PER": 0.4}
    assert scores["macro_f1"] == pytest.approx(0.4 / 3)
    assert "nested" not in scores


def test_a_repeat_counts_once_and_two_types_on_one_span_twice():
    gold = [[entity(0, 3, "DNA"), entity(0, 3, "RNA")]]
    scores = score([[entity(0, 3, "DNA"), entity(0, 3, "DNA")]], gold)
    assert (scores["precision"], scores["recall"]) == (1, 0.5)
    assert "nested" not in scores


def test_fragments_are_part_of_the_identity():
    broken = entity(0, 9, "X", fragments=[[0, 3], [6, 9]])
    assert score([[entity(0, 9, "X")]], [[broken]])["f1"] == 0
    assert score([[entity(0, 9, "X", fragments=[[6, 9], [0, 3]])]], [[broken]])["f1"] == 1
    assert score([[entity(0, 9, "X", fragments=None)]], [[entity(0, 9, "X", fragments=[[0, 9]])]])["f1"] == 1


def test_inner_entities_have_their_own_figures():
    gold = [[entity(0, 20, "ORG"), entity(0, 5, "LOC"), entity(15, 20, "ORG")], [entity(2, 4, "PER")]]
    predicted = [
        [entity(0, 5, "LOC"), entity(10, 20, "ORG"), entity(15, 20, "ORG"), entity(10, 12, "PER")],
        [],
    ]
    assert score(predicted, gold)["nested"] == pytest.approx(
        {"precision": 0.5, "recall": 1, "f1": 2 / 3, "support": 2, "predicted": 2}
    )


def test_io_joins_neighbours_of_one_type_on_both_sides():
    texts = ["Ida Bo , Cy Leeds"]
    gold = [[entity(0, 3, "PER"), entity(4, 6, "PER"), entity(9, 11, "PER"), entity(12, 17, "LOC")]]
    predicted = [[entity(0, 6, "PER"), entity(9, 11, "PER"), entity(12, 17, "LOC")]]
    assert score(predicted, gold)["correct"] == 2
    for sides in ((predicted, gold), (gold, predicted)):
        scores = score(*sides, texts=texts, io=True)
        assert (scores["f1"], scores["support"]) == (1, 3)


def test_nothing_to_find_scores_zero():
    scores = score([[]], [[]])
    assert (scores["f1"], scores["macro_f1"], scores["per_type"]) == (0, 0, {})


@pytest.mark.parametrize(
    ("predictions", "options", "cause"),
    [
        ([], {}, "0 rows of predictions"),
        ([[]], {"io": True}, "needs the texts"),
        ([[]], {"texts": []}, "0 texts"),
    ],
)
def test_mistakes_are_named(predictions, options, cause):
    with pytest.raises(PodaError, match=cause):
        score(predictions, [[]], **options)


def test_printed_labels_stay_text(capsys):
    rows = [[entity(0, 3, "[/bold]:smile:"), entity(1, 2, "\x1b[2J")]]
    scores = score(rows, rows)
    print_scores(scores, as_json=False)
    table = capsys.readouterr().out
    assert "[/bold]:smile:" in table
    assert "\x1b[2J" not in table
    assert table.splitlines()[-1].split() == ["micro", "1.000", "1.000", "1.000", "2"]
    print_scores(scores, as_json=True)
    assert json.loads(capsys.readouterr().out) == scores


def test_calibration_error_weighs_each_bins_gap_by_its_size(capsys):
    gold = [[entity(0, 1, "X"), entity(1, 2, "X"), entity(8, 9, "X")]]
    predicted = [[entity(n, n + 1, "X", score=value) for n, value in enumerate((1.0, 0.9, 0.95, 0.25))]]
    predicted[0].append(entity(0, 1, "X", score=0.1))  # A repeat.
    scores = score(predicted, gold)
    assert scores["calibration_error"] == pytest.approx((3 * (0.95 - 2 / 3) + 0.25) / 4)
    print_scores(scores, as_json=False)
    assert capsys.readouterr().out.splitlines()[-1] == "calibration error 0.275"
    assert "calibration_error" not in score(predicted, gold, texts=["a" * 9], io=True)


@pytest.mark.parametrize("more", [{}, {"score": None}, {"score": 7.5}, {"score": float("nan")}])
def test_calibration_needs_a_probability_for_every_prediction(more):
    assert "calibration_error" not in score([[entity(0, 1, "X", score=0.5), entity(1, 2, "X", **more)]], [[]])
