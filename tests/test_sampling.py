from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poda_hf.errors import PodaError
from poda_hf.sampling import hold_out, sample_k_shot


def records_of(sentences):
    return [{"entities": [{"label": label} for label in labels]} for labels in sentences]


@given(st.lists(st.text("ABCD", max_size=4), max_size=40), st.integers(1, 6), st.integers(0, 9))
def test_every_type_gets_k_mentions_or_all_that_it_has(sentences, k, seed):
    chosen = sample_k_shot(records_of(sentences), k, seed=seed)
    assert chosen == sorted(set(chosen))
    assert all(sentences[index] for index in chosen)
    sampled, available = Counter("".join(sentences[index] for index in chosen)), Counter("".join(sentences))
    assert all(sampled[label] >= min(k, count) for label, count in available.items())
    assert len(chosen) <= k * len(available)


def test_the_rarest_type_goes_first_and_its_sentences_count_for_the_others():
    sentences = ["A"] * 50 + ["AZ"] * 3
    assert sample_k_shot(records_of(sentences), 3, seed=1) == [50, 51, 52]


def test_a_seed_names_one_sample_for_good():
    # Published configs depend on these draws. Types tie in frequency, and hashing must not break the tie.
    records = records_of(["A", "B", "C", "AB", "BC", "CA"] * 10)
    assert sample_k_shot(records, 2, seed=1) == [10, 27, 41]
    assert sample_k_shot(records, 2, seed=2) != sample_k_shot(records, 2, seed=1)


def test_hold_out_divides_the_records_and_keeps_their_order():
    records = [{"id": number} for number in range(20)]
    kept, held = hold_out(records, 0.15, seed=0)
    assert [record["id"] for record in held] == [3, 12, 15]
    assert kept == [record for record in records if record not in held]


def test_k_must_be_positive():
    with pytest.raises(PodaError, match="K must be 1 or more"):
        sample_k_shot([], 0, seed=1)
