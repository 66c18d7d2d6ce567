"""One entity as tools write it, and the checks that every entity passes."""

from collections.abc import Iterable, Mapping
from itertools import pairwise, zip_longest
from numbers import Integral, Real
from typing import Any

from poda_hf.errors import PodaError
from poda_hf.readers.reading import Reading, find_key, shorten
from poda_hf.spans import Entity, Span, in_reading_order


def parse_entities(items: Any) -> list[Entity]:
    # `datasets` may hold a list of objects as an object of lists.
    if isinstance(items, Mapping) and items and all(isinstance(column, list) for column in items.values()):
        items = [dict(zip(items, values, strict=True)) for values in zip_longest(*items.values())]
    if not isinstance(items, list | tuple):
        raise PodaError(f"expected a list of entities, found {shorten(items)}")
    return [parse_entity(item) for item in items]


def parse_entity(item: Any) -> Entity:
    """From `[start, end, label]` or an object. The offsets are not yet compared with a text."""
    if isinstance(item, list | tuple) and len(item) >= 3:
        item = dict(zip(("start", "end", "label"), item, strict=False))
    if not isinstance(item, Mapping):
        raise PodaError(f"an entity needs a start, an end and a label, found {shorten(item)}")
    start = find_key(item, "start", "start_offset", "start_char", "begin")
    end = find_key(item, "end", "end_offset", "end_char")
    label = find_key(item, "label", "entity_type", "type", "entity_group", "tag", "entity")
    if not (start and end and label):
        raise PodaError(f"an entity needs a start, an end and a label, found {shorten(item)}")
    if not isinstance(item[label], str) or not item[label].strip():
        raise PodaError(f"the label {shorten(item[label])} is not a name like 'PER'")
    entity = Entity(start=parse_offset(item[start]), end=parse_offset(item[end]), label=item[label].strip())
    if isinstance(item.get("score"), Real):
        entity["score"] = float(item["score"])
    if mention := find_key(item, "text", holding=str):
        entity["text"] = item[mention]
    if fragments := item.get("fragments"):
        if not isinstance(fragments, list | tuple) or not all(
            isinstance(pair, list | tuple) and len(pair) == 2 for pair in fragments
        ):
            raise PodaError(f"fragments are [start, end] pairs, found {shorten(fragments)}")
        entity["fragments"] = sorted([parse_offset(first), parse_offset(last)] for first, last in fragments)
    return entity


def parse_offset(value: Any) -> int:
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value)
    # Spreadsheets and data frames turn 7 into 7.0 or "7".
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, str) and value.strip().isdecimal() and len(value) < 20:
        return int(value)
    raise PodaError(f"the offset {shorten(value)} is not a whole number")


def pieces_of(entity: Entity) -> list[Span]:
    return [(start, end) for start, end in entity.get("fragments", [[entity["start"], entity["end"]]])]


def placed(entity: Entity, pieces: list[Span]) -> Entity:
    """A copy of the entity that covers these pieces."""
    moved = entity.copy()
    moved["start"], moved["end"] = pieces[0][0], pieces[-1][1]
    moved.pop("fragments", None)
    if len(pieces) > 1:
        moved["fragments"] = [[start, end] for start, end in pieces]
    return moved


def trim(text: str, start: int, end: int) -> Span:
    # No slice is taken: thousands of entities that each span a document would make that quadratic.
    while start < end and text[start].isspace():
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    return start, end


def find_fault(text: str, entity: Entity) -> str | None:
    """Why the entity does not fit the text, if it does not."""
    pieces = pieces_of(entity)
    name = f"the {entity['label']} entity at {entity['start']}-{entity['end']}"
    if not all(0 <= start < end for start, end in pieces):
        return f"{name} must start at 0 or later, and end after its start"
    if (pieces[0][0], pieces[-1][1]) != (entity["start"], entity["end"]):
        return f"{name} must start and end where its fragments do"
    if any(left[1] > right[0] for left, right in pairwise(pieces)):
        return f"{name} has fragments that overlap"
    if entity["end"] > len(text):
        return f"{name} goes past the end of the text, which has {len(text)} characters"
    if "text" in entity:
        found = " ".join(text[start:end] for start, end in pieces)
        if _squeeze(entity["text"]) not in (_squeeze(found), _squeeze(text[entity["start"] : entity["end"]])):
            return f"{name} covers {shorten(found)}, but its text says {shorten(entity['text'])}"
    return None


def _squeeze(mention: str) -> str:
    # Tools differ in how they write a mention's white space; Label Studio spells a line break out.
    return "".join(mention.replace("\\n", "").split())


def clean_entities(text: str, entities: Iterable[Entity], reading: Reading) -> list[Entity]:
    """Checked against the text, trimmed of white space, each once, in reading order."""
    kept: dict[tuple[str, tuple[Span, ...]], Entity] = {}
    for entity in entities:
        if fault := find_fault(text, entity):
            raise PodaError(fault)
        given = pieces_of(entity)
        pieces = [(start, end) for start, end in (trim(text, *piece) for piece in given) if start < end]
        if not pieces:
            reading.notes["entities of white space alone, left out"] += 1
            continue
        if pieces != given:
            reading.notes["entities trimmed of white space"] += 1
        entity = placed(entity, pieces)
        if "\u0300" <= text[entity["end"] : entity["end"] + 1] <= "\u036f":
            reading.notes["entities that end between a letter and its accent (was the text normalised?)"] += 1
        if "text" in entity:
            entity["text"] = text[entity["start"] : entity["end"]]
        if kept.setdefault((entity["label"], tuple(pieces)), entity) is not entity:
            reading.notes["repeated entities merged"] += 1
    return in_reading_order(kept.values())
