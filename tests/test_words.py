import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poda_hf.augment import Augmenter
from poda_hf.words import find_units, find_words, granularity_of
from tests.tiny import NESTED, RECORDS, record


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Leeds, Okafor's", ["Leeds", ",", "Okafor", "'s"]),
        ("Washington-based 20mg (U.S.)", ["Washington-based", "20mg", "(", "U.S", ".", ")"]),
        ("去北京 ok", ["去", "北", "京", "ok"]),
        (" \n\u200b", []),
    ],
)
def test_words(text, words):
    assert [text[start:end] for start, end in find_words(text)] == words


@pytest.mark.parametrize(
    ("marked", "granularity"),
    [("[Leeds|LOC], now", "word"), ("take [20|DOSE]mg", "part"), ("[서울|LOC]에서", "character")],
)
def test_granularity_follows_the_gold_spans(marked, granularity):
    gold = record(marked)
    assert granularity_of([gold]) == granularity
    assert gold["entities"][0]["end"] in {end for _, end in find_units(gold["text"], granularity)}


def test_one_slip_in_a_large_set_does_not_decide_the_granularity():
    assert granularity_of([record("[Leed|LOC]s"), *RECORDS * 40]) == "word"


@given(st.integers())
def test_augmented_mentions_keep_their_types(seed):
    records = RECORDS + NESTED

    def mentions(rows):
        return {(r["text"][e["start"] : e["end"]].upper(), e["label"]) for r in rows for e in r["entities"]}

    augment, rng = Augmenter(records, swap=0.5, crop=0.5, capitals=0.5), random.Random(seed)
    assert mentions(augment(row, rng) for row in records) <= mentions(records)


def test_mentions_are_swapped_within_a_language():
    rows = [record("[Ida|PER] ran") | {"language": "en"}, record("[Иван|PER] бежал") | {"language": "ru"}]
    augment = Augmenter(rows, swap=1, crop=0, capitals=0)
    assert {augment(rows[0], random.Random(seed))["text"] for seed in range(20)} == {"Ida ran"}
