from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poda_hf.voting import Ballot, judged, vote
from tests.tiny import spans


def ballot(*entities, flat=False):
    return Ballot([dict(zip(("start", "end", "label", "score"), e, strict=True)) for e in entities], flat)


def test_a_dispute_over_the_type_keeps_the_span():
    ballots = [ballot((0, 3, "A", 0.6)), ballot((0, 3, "B", 0.9)), ballot((5, 6, "A", 1.0))]
    assert vote(ballots, voting="hard", overlap="flat") == [
        {"start": 0, "end": 3, "label": "B", "score": 0.3}
    ]


@pytest.mark.parametrize(("voting", "label"), [("hard", "A"), ("soft", "B")])
def test_hard_votes_count_members_and_soft_ones_add_scores(voting, label):
    ballots = [ballot((0, 3, "A", 0.4)), ballot((0, 3, "A", 0.4)), ballot((0, 3, "B", 1.0))]
    assert spans(vote(ballots, voting=voting, overlap="flat")) == [(0, 3, label)]


@pytest.mark.parametrize(("flat", "expected"), [(True, [(0, 9, "A"), (2, 4, "B")]), (False, [(0, 9, "A")])])
def test_members_that_cannot_see_inner_spans_abstain(flat, expected):
    outer = (0, 9, "A", 1.0)
    ballots = [ballot(outer, (2, 4, "B", 1.0)), ballot(outer, flat=flat), ballot(outer, flat=flat)]
    assert spans(vote(ballots, voting="hard", overlap="nested")) == expected


entity = st.tuples(st.integers(0, 5), st.integers(1, 3), st.sampled_from("AB"), st.floats(0, 1))


@given(st.lists(st.lists(entity, max_size=4), min_size=1, max_size=4), st.sampled_from(["hard", "soft"]))
def test_a_flat_vote_is_flat(members, voting):
    ballots = [ballot(*((start, start + n, label, score) for start, n, label, score in m)) for m in members]
    elected = vote(ballots, voting=voting, overlap="flat")
    assert all(first["end"] <= second["start"] for first, second in combinations(elected, 2))
    assert all(0 <= entity["score"] <= 1 for entity in elected)


@pytest.mark.parametrize(("weight", "label", "score"), [(0.5, "A", 2 / 3 * 1 / 2), (2.5, "B", 2 / 3 * 3 / 4)])
def test_a_judge_counts_as_so_many_members(weight, label, score):
    ballots = [ballot((0, 3, "A", 1.0)), ballot((0, 3, "B", 0.5)), ballot()]
    elected = vote(ballots, voting="hard", overlap="flat")
    opinion = {"A": 0.0, "B": 1.0}
    [entity] = judged(elected, ballots, [opinion], weight=weight, overlap="flat")
    assert (entity["label"], entity["score"]) == (label, pytest.approx(score))


def test_a_judge_leaves_a_span_of_two_types_alone():
    ballots = [ballot((0, 3, "A", 0.9), (0, 3, "B", 0.8))]
    elected = vote(ballots, voting="hard", overlap="multi_label")
    opinions = [{"A": 0.0, "B": 1.0}] * 2
    assert judged(elected, ballots, opinions, weight=9, overlap="multi_label") == elected
