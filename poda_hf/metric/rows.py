"""One row of the metric's input, checked and reduced to what scoring reads."""

from collections.abc import Iterable, Mapping
from numbers import Real
from operator import index
from typing import Any

from poda_hf.errors import PodaError
from poda_hf.spans import Entity


def plain_entities(row: Any, where: str) -> list[Entity]:
    """Takes entities as records or pipelines give them."""
    if isinstance(row, str | Mapping) or not isinstance(row, Iterable):
        raise PodaError(f"{where} must be a list of entities, not {type(row).__name__}")
    return [_plain_entity(entity, where) for entity in row]


def _plain_entity(given: Any, where: str) -> Entity:
    try:
        # `index` takes numpy's and torch's integers, and refuses floats.
        entity = Entity(
            start=index(given["start"]),
            end=index(given["end"]),
            label=given["label"] if "label" in given else given["entity_group"],
        )
        if given.get("fragments") is not None:
            entity["fragments"] = [[index(start), index(end)] for start, end in given["fragments"]]
        if isinstance(given.get("score"), Real):
            entity["score"] = float(given["score"])
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise PodaError(
            f"{where}: an entity needs whole numbers `start` and `end`, and `label` or `entity_group`; "
            f"this is {given!r}"
        ) from error
    if not isinstance(entity["label"], str):
        raise PodaError(f"{where}: a label must be a string; this is {given!r}")
    if not 0 <= entity["start"] < entity["end"]:
        raise PodaError(f"{where}: an entity needs 0 <= start < end; this is {given!r}")
    return entity
