"""What became of each entity: found, or which mistake was made with it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from poda_hf.scoring import pieces_of
from poda_hf.spans import Entity, overlapping_groups

MISTAKES = ("missed", "spurious", "wrong boundary", "wrong type")

type Grouping = Callable[[int, Entity], Any]
"""Names an entity's group, given its row and itself."""


class Outcome(NamedTuple):
    row: int
    gold: Entity | None
    predicted: Entity | None

    @property
    def entities(self) -> list[Entity]:
        return [entity for entity in (self.gold, self.predicted) if entity]

    @property
    def kind(self) -> str:
        """`correct`, or one of MISTAKES. With both bounds and type wrong, it is a wrong boundary."""
        if not self.predicted:
            return "missed"
        if not self.gold:
            return "spurious"
        if pieces_of(self.gold) != pieces_of(self.predicted):
            return "wrong boundary"
        return "correct" if self.gold["label"] == self.predicted["label"] else "wrong type"


def outcomes_of(
    predictions: Sequence[Sequence[Entity]], references: Sequence[Sequence[Entity]]
) -> list[Outcome]:
    """In reading order. Each entity of either side is in exactly one, so their counts add up to the scores'."""
    found: list[Outcome] = []
    for row, (predicted, gold) in enumerate(zip(predictions, references, strict=True)):
        predicted, gold = _distinct(predicted), _distinct(gold)
        gold_ids = set(map(id, gold))
        # Group by group, so that a long document does not compare every entity with every other.
        for group in overlapping_groups([*gold, *predicted]):
            sides = ([one for one in group if (id(one) in gold_ids) == side] for side in (True, False))
            found += sorted(_paired(row, *sides), key=lambda outcome: outcome.entities[0]["start"])
    return found


def _distinct(entities: Sequence[Entity]) -> list[Entity]:
    """Copies, as the two sides may share their objects. Of repeats, the highest score stays."""
    rising = sorted(entities, key=lambda entity: entity.get("score", 0))
    return list({(entity["label"], pieces_of(entity)): entity.copy() for entity in rising}.values())


def _paired(row: int, gold: list[Entity], predicted: list[Entity]) -> Iterator[Outcome]:
    taken: set[int] = set()
    for wanted, given in sorted(product(gold, predicted), key=lambda pair: _likeness(*pair), reverse=True):
        if _overlap(wanted, given) > 0 and taken.isdisjoint((id(wanted), id(given))):
            taken |= {id(wanted), id(given)}
            yield Outcome(row, wanted, given)
    yield from (Outcome(row, entity, None) for entity in gold if id(entity) not in taken)
    yield from (Outcome(row, None, entity) for entity in predicted if id(entity) not in taken)


def _likeness(one: Entity, other: Entity) -> tuple[bool, bool, float]:
    return pieces_of(one) == pieces_of(other), one["label"] == other["label"], _overlap(one, other)


def _overlap(one: Entity, other: Entity) -> float:
    """The stretch that they share, over the stretch that they cover."""
    starts, ends = (one["start"], other["start"]), (one["end"], other["end"])
    return (min(ends) - max(starts)) / (max(ends) - min(starts))
