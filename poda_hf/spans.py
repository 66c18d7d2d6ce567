"""The record and its entities. Both are plain dicts, as JSON lines and `datasets` rows are."""

from collections.abc import Iterable
from typing import Any, NotRequired, TypeAlias, TypedDict

Span: TypeAlias = tuple[int, int]
"""Code point offsets, the end exclusive."""

Record: TypeAlias = dict[str, Any]
"""`text`, `entities` where it is labelled, and any fields that the user brought."""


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


def shifted(entity: Entity, offset: int) -> Entity:
    return {**entity, "start": entity["start"] + offset, "end": entity["end"] + offset}


def excerpt(record: Record, start: int, end: int) -> Record:
    """A stretch of a record's text, with the entities that lie wholly in it."""
    inside = (entity for entity in record["entities"] if start <= entity["start"] and entity["end"] <= end)
    return {"text": record["text"][start:end], "entities": [shifted(entity, -start) for entity in inside]}
