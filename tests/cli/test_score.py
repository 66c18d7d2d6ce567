import json

import pytest


@pytest.fixture
def score(poda, tmp_path):
    def run(rows, *flags):
        (tmp_path / "gold.txt").write_text("Kenya B-LOC\nUganda B-LOC\ntalks O\n\nIda B-PER\n")
        (tmp_path / "predicted").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return poda("score", tmp_path / "gold.txt", tmp_path / "predicted", *flags)

    return run


PREDICTED = [
    {"text": "Kenya Uganda talks", "entities": [{"start": 0, "end": 12, "label": "LOC", "score": 0.7}]},
    {"text": "Ida", "entities": [{"start": 0, "end": 3, "label": "PER", "score": 0.9}]},
]


def test_the_two_files_may_be_of_different_formats(score):
    scores = json.loads(score(PREDICTED, "--json").out)
    assert (scores["precision"], scores["recall"]) == pytest.approx((1 / 2, 1 / 3))
    assert "LOC" in score(PREDICTED).out


def test_io_merges_neighbours(score):
    assert json.loads(score(PREDICTED, "--json", "--io").out)["f1"] == 1


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (PREDICTED[:1], "has 2 records but"),
        ([PREDICTED[0], {"text": "Roy", "entities": []}], "record 2 differ: 'Ida' in"),
    ],
)
def test_files_that_do_not_pair_up(score, rows, message):
    result = score(rows)
    assert (result.code, result.out) == (1, "")
    assert message in result.err


def test_a_report_of_saved_predictions(score, tmp_path):
    assert score(PREDICTED, "--report", tmp_path / "report.html").code == 0
    assert "Kenya" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "would overwrite" in score(PREDICTED, "--report", tmp_path / "predicted").err
