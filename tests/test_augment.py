import random

import pytest

from poda_hf.augment import Augmenter
from tests.tiny import NESTED, RECORDS, record

OFF = {"swap": 0, "crop": 0, "capitals": 0}


def variants(records, **settings):
    augmenter, rng = Augmenter(records, **OFF | settings), random.Random(0)
    return [augmenter(one, rng) for one in records * 50]


def mentions(records):
    return {(r["text"][e["start"] : e["end"]], e["label"]) for r in records for e in r["entities"]}


def test_with_every_share_at_zero_nothing_changes():
    assert variants(RECORDS + NESTED) == (RECORDS + NESTED) * 50


@pytest.mark.parametrize("records", [RECORDS, NESTED])
def test_swaps_crops_and_lists_keep_each_mention_whole_and_of_its_type(records):
    found = variants(records, swap=0.5, crop=0.5, listing=0.5)
    assert mentions(found) == mentions(records)
    assert len({one["text"] for one in found}) > 40


def test_a_lookalike_replaces_one_word_of_a_mention_of_its_label():
    lookalikes = {("PER", "Tom"): ["Alexander"], ("PER", "Leeds"): ["Smith"]}
    found = mentions(variants(RECORDS, lookalike=0.5, lookalikes=lookalikes))
    assert found - mentions(RECORDS) == {("Alexander Reed", "PER")}


def test_a_list_has_no_unlabelled_numbers_where_numbers_are_entities():
    def has_digits(records):
        return any(digit in one["text"] for one in variants(records, listing=1) for digit in "0123456789")

    assert has_digits(RECORDS)
    assert not has_digits([*RECORDS, record("Born in [1984|YEAR] .")])


def test_lower_case_mentions_are_never_listed():
    records = [record("a [cheap|PRICE] place for [tacos|DISH]")]
    assert variants(records, listing=1) == records * 50
