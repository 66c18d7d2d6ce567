import pytest
from hypothesis import given
from hypothesis import strategies as st

from poda_hf.errors import PodaError
from poda_hf.tags import join_tokens, locate_tokens, spans_to_tags, tags_to_spans


@pytest.mark.parametrize(
    "tags",
    [
        "B-PER I-PER B-PER O B-LOC",
        "I-PER I-PER B-PER O I-LOC",
        "B-PER E-PER S-PER O S-LOC",
        "B-PER L-PER U-PER O U-LOC",
        "b-PER i-PER b-PER o b-LOC",
        "B_PER I_PER B_PER _ B_LOC",
        "PER-B PER-I PER-B O LOC-B",
    ],
)
def test_every_scheme_gives_the_same_spans(tags):
    assert tags_to_spans(tags.split()) == [(0, 2, "PER"), (2, 3, "PER"), (4, 5, "LOC")]


def test_bare_labels():
    assert tags_to_spans(["PER", "PER", "OTHER", "e-mail"]) == [(0, 2, "PER"), (3, 4, "e-mail")]
    assert tags_to_spans(["O", "OTHER"]) == [(1, 2, "OTHER")]


def test_a_bare_label_among_prefixed_ones_is_a_typo():
    with pytest.raises(PodaError, match="'BPER' is not a tag"):
        tags_to_spans(["B-PER", "BPER"])


@given(st.sets(st.tuples(st.integers(0, 7), st.integers(1, 4), st.sampled_from(["PER", "due-date", "I-X"]))))
def test_spans_survive_tagging_however_they_overlap(drawn):
    spans = sorted((start, start + length, label) for start, length, label in drawn)
    assert sorted(span for level in spans_to_tags(spans, 11) for span in tags_to_spans(level)) == spans


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("Ida left Leeds .", "Ida left Leeds ."),
        ("2016 年 从 成 都 开 往 new york 。", "2016年从成都开往new york。"),
        ("東京 タワー へ 行く", "東京タワーへ行く"),
        ("ฉัน ไป กรุงเทพ", "ฉันไปกรุงเทพ"),
        ("서울 에 간다", "서울 에 간다"),
        ("She was born in 北 京 in May", "She was born in 北京 in May"),
    ],
)
def test_joining_tokens(tokens, text):
    assert join_tokens(tokens.split())[0] == text


@given(st.lists(st.text("aé成タ1。", min_size=1)))
def test_tokens_lie_where_they_are_said_to(tokens):
    text, places = join_tokens(tokens)
    assert [text[start:end] for start, end in places] == tokens
    assert locate_tokens(text, tokens) == places


def test_tokens_that_miss_part_of_the_text_are_not_located():
    assert locate_tokens("Ida left Leeds", ["Ida", "Leeds"]) is None
