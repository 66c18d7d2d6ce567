"""Voting over scored spans, whatever found them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from poda_hf.spans import Entity, Span, in_reading_order

VOTINGS = ("hard", "soft")

# A soft vote keeps a span with this mean score. It is below a half, as a member that missed the span counts 0.
_LEAST_MEAN_SCORE = 0.4


class Ballot(NamedTuple):
    entities: Sequence[Entity]
    flat: bool = False  # Whether the member is unable to report entities that overlap.


def vote(ballots: Sequence[Ballot], *, voting: str, overlap: str) -> list[Entity]:
    """Members vote on bounds, then on the type, so that a dispute over the type does not lose the span.

    A hard vote counts members, and a soft one adds their scores. An entity's score is its mean over the voters.
    """
    scores: dict[Span, dict[str, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
    for member, ballot in enumerate(ballots):
        for entity in ballot.entities:
            scores[entity["start"], entity["end"]][entity["label"]][member] = entity["score"]

    def weight(votes: dict[int, float]) -> tuple[float, float]:
        return len(votes) if voting == "hard" else 0, sum(votes.values())

    elected: list[Entity] = []
    for (start, end), labels in scores.items():
        finders = {member: score for votes in labels.values() for member, score in votes.items()}
        voters = sum(not (overlap != "flat" and _abstains(ballot, start, end)) for ballot in ballots)
        support = len(finders) / voters if voting == "hard" else sum(finders.values()) / voters
        if support < (0.5 if voting == "hard" else _LEAST_MEAN_SCORE):
            continue
        best, *others = sorted(labels, key=lambda label: weight(labels[label]), reverse=True)
        also = [label for label in others if overlap == "multi_label" and 2 * len(labels[label]) > voters]
        elected += [
            {"start": start, "end": end, "label": label, "score": sum(labels[label].values()) / voters}
            for label in (best, *also)
        ]
    return surest_disjoint(elected) if overlap == "flat" else in_reading_order(elected)


def surest_disjoint(entities: Iterable[Entity]) -> list[Entity]:
    """In reading order. Of entities that overlap, the one with the highest score stays."""
    kept: list[Entity] = []
    for entity in sorted(entities, key=lambda entity: -entity["score"]):
        place = bisect_left(kept, entity["end"], key=lambda other: other["start"])
        if place == 0 or kept[place - 1]["end"] <= entity["start"]:
            kept.insert(place, entity)
    return kept


def _abstains(ballot: Ballot, start: int, end: int) -> bool:
    """A flat member cannot see inside the entities that it found."""
    return ballot.flat and any(
        outer["start"] <= start and end <= outer["end"] and outer["end"] - outer["start"] > end - start
        for outer in ballot.entities
    )
