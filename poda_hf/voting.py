"""Voting over scored spans, whatever found them."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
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

    def weight(votes: dict[int, float]) -> tuple[float, float]:
        return len(votes) if voting == "hard" else 0, sum(votes.values())

    elected: list[Entity] = []
    for (start, end), labels in _scores(ballots).items():
        finders = {member: score for votes in labels.values() for member, score in votes.items()}
        voters = _voters(ballots, start, end, overlap)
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


def judged(
    elected: Sequence[Entity],
    ballots: Sequence[Ballot],
    opinions: Sequence[Mapping[str, float]],
    *,
    weight: float,
    overlap: str,
) -> list[Entity]:
    """Types the elected entities anew. A judge's opinion of each counts as `weight` members' scores.

    An entity's score is the share of the voters that found its bounds, times its type's share of all the scores.
    """
    scores = _scores(ballots)
    types = Counter((entity["start"], entity["end"]) for entity in elected)
    entities: list[Entity] = []
    for entity, opinion in zip(elected, opinions, strict=True):
        start, end = span = entity["start"], entity["end"]
        if types[span] > 1:  # The judge can name only one type.
            entities.append(entity)
            continue
        totals = {label: weight * own + sum(scores[span][label].values()) for label, own in opinion.items()}
        finders = {member for votes in scores[span].values() for member in votes}
        label = max(totals, key=totals.__getitem__)
        found = len(finders) / _voters(ballots, start, end, overlap)
        entities.append({**entity, "label": label, "score": found * totals[label] / sum(totals.values())})
    return entities


def surest_disjoint(entities: Iterable[Entity]) -> list[Entity]:
    """In reading order. Of entities that overlap, the one with the highest score stays."""
    kept: list[Entity] = []
    for entity in sorted(entities, key=lambda entity: -entity["score"]):
        place = bisect_left(kept, entity["end"], key=lambda other: other["start"])
        if place == 0 or kept[place - 1]["end"] <= entity["start"]:
            kept.insert(place, entity)
    return kept


def _scores(ballots: Sequence[Ballot]) -> dict[Span, dict[str, dict[int, float]]]:
    """By bounds, label and member."""
    scores: dict[Span, dict[str, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
    for member, ballot in enumerate(ballots):
        for entity in ballot.entities:
            scores[entity["start"], entity["end"]][entity["label"]][member] = entity["score"]
    return scores


def _voters(ballots: Sequence[Ballot], start: int, end: int, overlap: str) -> int:
    return sum(not (overlap != "flat" and _abstains(ballot, start, end)) for ballot in ballots)


def _abstains(ballot: Ballot, start: int, end: int) -> bool:
    """A flat member cannot see inside the entities that it found."""
    return ballot.flat and any(
        outer["start"] <= start and end <= outer["end"] and outer["end"] - outer["start"] > end - start
        for outer in ballot.entities
    )
