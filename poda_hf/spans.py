"""The record and its entities. Both are plain dicts, as JSON lines and `datasets` rows are."""

from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Any, NotRequired, TypeAlias, TypedDict

Span: TypeAlias = tuple[int, int]
"""Code point offsets, the end exclusive."""

Record: TypeAlias = dict[str, Any]
"""`text`, `entities` where it is labelled, and any fields that the user brought."""


OVERLAPS = ("flat", "nested", "multi_label")
"""Entities are disjoint; or may overlap; or may also share one span."""


class Entity(TypedDict):
    start: int
    end: int
    label: str
    score: NotRequired[float]
    text: NotRequired[str]
    fragments: NotRequired[list[list[int]]]


def in_reading_order(entities: Iterable[Entity]) -> list[Entity]:
    """Left to right, and an entity before those inside it."""
    return sorted(entities, key=lambda entity: (entity["start"], -entity["end"], entity["label"]))


def labels_of(records: Iterable[Record]) -> list[str]:
    return sorted({entity["label"] for record in records for entity in record["entities"]})


def overlap_of(records: Iterable[Record]) -> str:
    """The strictest overlap rule that the gold entities obey."""
    level = 0
    for record in records:
        entities = in_reading_order(record["entities"])
        for first, second in pairwise(entities):
            if second["start"] < first["end"]:
                level = max(level, 1 + ((first["start"], first["end"]) == (second["start"], second["end"])))
    return OVERLAPS[level]


def depth_of(entities: Iterable[Entity]) -> int:
    """The most entities that cover one character."""
    steps = sorted(step for entity in entities for step in ((entity["start"], 1), (entity["end"], -1)))
    return max(accumulate(change for _, change in steps), default=0)


def overlapping_groups(entities: Iterable[Entity]) -> list[list[Entity]]:
    """Runs of entities that overlap, each led by its first and longest."""
    groups: list[list[Entity]] = []
    end = 0
    for entity in in_reading_order(entities):
        if entity["start"] >= end:
            groups.append([])
        groups[-1].append(entity)
        end = max(end, entity["end"])
    return groups


def shifted(entity: Entity, offset: int) -> Entity:
    moved: Entity = {**entity, "start": entity["start"] + offset, "end": entity["end"] + offset}
    if fragments := entity.get("fragments"):
        moved["fragments"] = [[start + offset, end + offset] for start, end in fragments]
    return moved


def excerpt(record: Record, start: int, end: int) -> Record:
    """A stretch of a record's text, with the entities that lie wholly in it."""
    inside = (entity for entity in record["entities"] if start <= entity["start"] and entity["end"] <= end)
    part = {"text": record["text"][start:end], "entities": [shifted(entity, -start) for entity in inside]}
    return part | {"language": record["language"]} if "language" in record else part
