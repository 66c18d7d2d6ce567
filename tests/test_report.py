import json
import re
from collections import Counter
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poda_hf.reports.breakdowns import confusion, figures_by, length_in_words, threshold_curve
from poda_hf.reports.intervals import bootstrap
from poda_hf.reports.markup import marked
from poda_hf.reports.outcomes import outcomes_of
from poda_hf.reports.page import render_report
from poda_hf.scoring import above, grade, score
from tests.fixed_extractor import FixedExtractor
from tests.tiny import record, write_records

ENTITY = st.builds(
    lambda start, length, label, score: {
        "start": start,
        "end": start + length,
        "label": label,
        "score": score,
    },
    st.integers(0, 5),
    st.integers(1, 4),
    st.sampled_from("AB"),
    st.sampled_from([0, 0.25, 0.5, 1]),
)
ROWS = st.lists(st.tuples(st.lists(ENTITY, max_size=5), st.lists(ENTITY, max_size=5)), min_size=1, max_size=4)


def outcomes(predicted, gold):
    return outcomes_of([record(predicted)["entities"]], [record(gold)["entities"]])


def by_label(row, entity):
    return entity["label"]


@pytest.mark.parametrize(
    ("predicted", "gold", "kinds"),
    [
        ("[a|X] b [c|X]", "[a|X] [b|X] c", ["correct", "missed", "spurious"]),
        ("[a|Y] b", "[a|X] b", ["wrong type"]),
        ("[a|Y] b", "[a b|X]", ["wrong boundary"]),
        ("[aaa|X] [b|X]", "[aaa b|X]", ["wrong boundary", "spurious"]),
        ("[a|X][b|X]", "[a|X]b", ["correct", "spurious"]),
        ("a [b|X]", "[a [b|X]|X]", ["missed", "correct"]),
        ("[a [b|Y]|X]", "[a [b|X]|Y]", ["wrong type", "wrong type"]),
    ],
)
def test_mistakes_are_told_apart(predicted, gold, kinds):
    assert [outcome.kind for outcome in outcomes(predicted, gold)] == kinds


@given(ROWS)
def test_the_breakdowns_add_up_to_the_scores(rows):
    predicted, gold = zip(*rows, strict=True)
    scores, found = score(predicted, gold), outcomes_of(predicted, gold)
    assert figures_by(found, by_label) == scores["per_type"]
    table = confusion(found)
    for label, figures in scores["per_type"].items():
        assert (table[label].total(), table[label]["type", label]) == (figures["support"], figures["correct"])
    assert all(outcome.kind == "correct" for outcome in outcomes_of(gold, gold))


@given(ROWS)
def test_the_curve_is_what_each_threshold_scores(rows):
    predicted, gold = zip(*rows, strict=True)
    curve = threshold_curve(grade(predicted, gold), score(predicted, gold)["support"], [0, 0.25, 0.3, 1])
    assert bool(curve) == any(predicted)
    for point in curve:
        threshold = point.pop("threshold")
        assert point.items() <= score([above(threshold, row) for row in predicted], gold).items()


def test_length_is_in_words():
    row = record("[Ida|X], [Bank of Leeds|X], [北京|X], [a b c d e f g h|X]")
    assert [length_in_words(row["text"], entity) for entity in row["entities"]] == [1, 3, 2, 6]


@pytest.mark.parametrize("marked_text", ["[a|X]", "[a|X] [b|X] [c|X] [d|X]"])
def test_intervals_are_as_wide_as_the_number_of_texts_implies(marked_text):
    entities = record(marked_text)["entities"]
    found = outcomes_of([entities, []] * 200, [entities] * 400)
    intervals = bootstrap(found, 400, by_label)
    margin = 1.96 * (0.5 * 0.5 / 400) ** 0.5
    assert intervals["X"]["recall"] == pytest.approx((0.5 - margin, 0.5 + margin), abs=0.008)
    assert intervals == bootstrap(found, 400, by_label)


def test_no_interval_is_claimed_where_resamples_cannot_differ():
    rare = record("[a|X] [b|Y]")["entities"]
    intervals = bootstrap(outcomes_of([rare[:1], [], []], [rare, [], []]), 3, by_label)
    assert (intervals["X"]["f1"], intervals["Y"]["precision"]) == (None, None)


@given(st.lists(ENTITY, max_size=6))
def test_marks_cover_their_entities_however_they_overlap(entities):
    text = "<b>&'\"😀 é"
    hues = {re.search(r"hue:(\d+)", marked("a", record(f"[a|{x}]")["entities"], "AB"))[1]: x for x in "AB"}
    inside, seen = [], []
    for piece in re.split(r"(<[^>]*>)", marked(text, entities, "AB")):
        if piece.startswith("<mark"):
            inside.append(hues[re.search(r"hue:(\d+)", piece)[1]])
        elif piece == "</mark>":
            inside.pop()
        elif not piece.startswith(("<span", "</span")):
            seen += [(character, Counter(inside)) for character in unescape(piece)]
    assert seen == [
        (character, Counter(e["label"] for e in entities if e["start"] <= place < e["end"]))
        for place, character in enumerate(text)
    ]


def test_sections_follow_what_the_records_have():
    def sections(gold, predicted, **options):
        page = render_report(gold, predicted, title="", **options)
        return set(re.findall(r'<section id="(\w+)"', page)) - {"types", "confusion", "lengths", "errors"}

    row = record("[Ida|PER] left \ud800")
    scored = [[row["entities"][0] | {"score": 0.5}]]
    assert sections([row], [row["entities"]]) == sections([record("None")], [[]]) == set()
    assert sections([row | {"language": "en"}], scored) == {"languages", "curve", "thresholds", "reliability"}
    assert sections([row], scored, threshold=0.9) == {"curve", "thresholds"}
    assert sections([row], scored, io=True) == set()


def test_an_error_in_a_long_document_shows_only_its_surroundings():
    row = record("far " * 5000 + "[Ida <u>Reed</u>|PER]" + " off" * 5000)
    row["entities"][0]["fragments"] = [[20000, 20003], [20007, 20011]]
    page = render_report([row], [[]], title="")
    assert re.findall(r"<mark[^>]*>(\w+)", page) == ["Ida", "Reed"]
    assert 15 <= page.count("far ") <= 20 and "<u>" not in page


@pytest.fixture
def evaluate(poda, monkeypatch, tmp_path):
    monkeypatch.setattr("poda_hf.cli.inference.load_extractor", lambda *_, **__: FixedExtractor())
    gold = write_records(tmp_path / "gold.jsonl", [record("[Ida|PER] left [Leeds|LOC]")])
    return lambda *flags: poda("evaluate", "model", gold, *flags)


@pytest.mark.parametrize(
    ("flags", "f1", "calibration_error"), [([], 2 / 3, 0.4), (["--threshold", "0"], 1, 0.6)]
)
def test_the_headline_is_at_the_threshold_and_the_curve_is_not(
    evaluate, tmp_path, flags, f1, calibration_error
):
    done = evaluate("--json", "--report", tmp_path / "out.html", *flags)
    scores, page = json.loads(done.out), (tmp_path / "out.html").read_text("utf-8")
    assert (scores["f1"], scores["calibration_error"]) == pytest.approx((f1, calibration_error))
    assert f'id="f1">{f1:.3f}' in page and f'id="calibration_error">{calibration_error:.3f}' in page
    assert "threshold 0.2: precision 1.000, recall 1.000" in page
    assert str(tmp_path) not in page and not re.search(r"https?:|\b(src|href)=", page)


def test_a_report_replaces_neither_its_input_nor_the_scores(evaluate, tmp_path):
    for path, cause in (
        (tmp_path / "gold.jsonl", "overwrite"),
        ("-", "standard output"),
        (tmp_path, "folder"),
    ):
        done = evaluate("--report", path)
        assert (done.code, done.out) == (1, "") and cause in done.err
    assert json.loads((tmp_path / "gold.jsonl").read_text())["text"] == "Ida left Leeds"


@pytest.mark.parametrize("threshold", ["50", "nan", "high"])
def test_a_threshold_is_from_0_to_1(evaluate, threshold):
    assert "from 0 to 1" in evaluate("--threshold", threshold).err.splitlines()[-1]
