import random
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poda_hf.errors import PodaError
from poda_hf.targets.poda import PodaFormat, expand_pairs
from poda_hf.targets.poda.grammar import Parse
from poda_hf.targets.poda.orders import choose_orders
from poda_hf.targets.pointer import PointedSentence, PointerParse
from poda_hf.targets.template_free import Alignment, TemplateFreeFormat
from poda_hf.targets.wording import word_labels
from tests.tiny import record, spans


def test_the_papers_pairs():
    row = record("[Ida|PER] left [Leeds|LOC] with [Tom|PER]")
    pairs = list(expand_pairs([row], target_format="brackets", raw_labels=True))
    assert [(pair["source"].removesuffix(row["text"]), pair["target"]) for pair in pairs] == [
        ("Following the order: from left to right. ", "[(Ida, PER), (Leeds, LOC), (Tom, PER)]"),
        ("Following the order: LOC, PER. ", "[[(Leeds, LOC)], [(Ida, PER), (Tom, PER)]]"),
        ("Following the order: PER, LOC. ", "[[(Ida, PER), (Tom, PER)], [(Leeds, LOC)]]"),
    ]


def test_only_a_repeated_string_is_numbered():
    [pair] = expand_pairs([record("Mayor [May|PER] left in [May|DATE]")], num_orders=0)
    assert pair["target"] == "May = person; May = date #2"


@pytest.mark.parametrize(
    ("types", "asked", "count"), [(4, None, 24), (5, None, 20), (60, None, 20), (4, 0, 0), (2, 9, 2)]
)
def test_number_of_orders(types, asked, count):
    assert len(set(choose_orders([f"T{n}" for n in range(types)], asked, 0))) == count


def test_wording():
    assert word_labels(["PER", "DNA", "due_date", "a-b", "a_b"]) == {
        "PER": "person",
        "DNA": "DNA",
        "due_date": "due date",
        "a-b": "a-b",
        "a_b": "a_b",
    }
    with pytest.raises(PodaError, match="read alike"):
        PodaFormat({"A": "thing", "B": "thing"})


@given(
    st.text("ab 1;=#[]+,北", min_size=1, max_size=12).filter(str.strip),
    st.sampled_from(["flat", "nested", "multi_label"]),
    st.sampled_from(["word", "part", "character"]),
    st.integers(),
)
def test_any_allowed_output_ends_with_distinct_spans_of_the_text(tokenizer, text, overlap, granularity, seed):
    form, rng = PodaFormat(["PER", "LOC"], tokenizer=tokenizer("t5")), random.Random(seed)
    rewriting = TemplateFreeFormat(
        {"": form.wording}, alignment="exact", granularity=granularity, tokenizer=tokenizer("t5")
    )
    for target in (
        Parse(form, form.sentence(text), granularity=granularity, overlap=overlap),
        PointerParse(PointedSentence(form, text, granularity), overlap),
        Alignment(rewriting, text),
    ):
        while target.allowed:
            target.advance(rng.choice(target.allowed))
        found = spans(target.entities())
        assert len(set(found)) == len(found)
        assert all(text[start:end] == text[start:end].strip() != "" for start, end, _ in found)
        if overlap == "flat":
            assert all(first[1] <= second[0] for first, second in pairwise(found))
