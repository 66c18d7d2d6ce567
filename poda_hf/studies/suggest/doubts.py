"""The places in a sentence where models disagree or hesitate."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from poda_hf.spans import Entity, overlapping_groups


class Doubt(NamedTuple):
    start: int
    end: int
    size: float  # From 0 to 1.
    labels: frozenset[str]  # The types that were proposed.


def doubts(answers: Sequence[Sequence[Entity]]) -> list[Doubt]:
    """`answers` holds each member's entities. Rival readings of one place are one doubt, not several."""
    support: dict[tuple[int, int, str], float] = defaultdict(float)
    entities = [entity for answer in answers for entity in answer]
    for entity in entities:
        support[_identity(entity)] += entity["score"]

    def size(entity: Entity) -> float:
        belief = support[_identity(entity)] / len(answers)
        # A committee is most torn at a half. A lone model has already chosen, so less is always less sure.
        return 4 * belief * (1 - belief) if len(answers) > 1 else 1 - belief

    return [
        Doubt(
            group[0]["start"],
            max(entity["end"] for entity in group),
            max(0.0, *map(size, group)),
            frozenset(entity["label"] for entity in group),
        )
        for group in overlapping_groups(entities)
    ]


def _identity(entity: Entity) -> tuple[int, int, str]:
    return entity["start"], entity["end"], entity["label"]
