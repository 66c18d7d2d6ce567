"""Rows of a text and character offsets: our own records, doccano's and Prodigy's."""

from collections.abc import Iterator, Mapping
from typing import Any

from poda_hf.errors import PodaError
from poda_hf.readers.entities import clean_entities, parse_entities
from poda_hf.readers.reading import Reading, find_key, shorten, without
from poda_hf.readers.utf16 import to_code_points
from poda_hf.spans import Entity, Record
from poda_hf.tags import locate_tokens

# `data` is doccano's name up to version 1.5.
TEXT_KEYS = ("text", "sentence", "content", "data")
SPAN_KEYS = ("entities", "spans", "ents", "label", "labels", "annotations")


def matches(row: Mapping[str, Any]) -> bool:
    return find_key(row, *TEXT_KEYS, holding=str) is not None


def read(row: Mapping[str, Any], reading: Reading) -> Iterator[Record]:
    text_key = find_key(row, *TEXT_KEYS, holding=str)
    text = row[text_key or "text"]
    span_key = _find_spans(row)
    fields = without(row, text_key, span_key, "text", "entities")
    if not reading.labelled:
        reading.announce("JSON texts")
        yield {"text": text, **fields}
        return

    prodigy = span_key != "entities" and (row.get("answer") == "accept" or "_task_hash" in row)
    doccano = span_key in ("label", "labels", "annotations") or "relations" in row or "Comments" in row
    reading.announce("Prodigy's JSON" if prodigy else "doccano's JSON" if doccano else "records")
    if row.get("answer") in ("reject", "ignore"):
        reading.notes["rejected or ignored tasks skipped"] += 1
        return
    if prodigy and row.get("answer") is None:
        reading.notes["tasks not yet annotated, skipped"] += 1
        return
    if span_key is None and not prodigy:
        raise PodaError(_why_unlabelled(row))

    items = row[span_key] if span_key else []
    entities = parse_entities(items)
    if doccano and not entities:
        reading.notes["texts without labels, read as having no entity (export only approved ones)"] += 1
    doccano = doccano or any(isinstance(item, Mapping) and "start_offset" in item for item in items)
    entities = to_code_points(text, entities, reading, trusted=not doccano)
    tokens = fields.get("tokens")
    if any(isinstance(item, Mapping) and "type" in item and "text" not in item for item in items):
        _check_not_token_offsets(text, tokens, entities)
    if isinstance(tokens, list) and all(isinstance(token, Mapping) for token in tokens):
        del fields["tokens"]  # Prodigy's and spaCy's own bookkeeping; the text is the raw one.
    yield {"text": text, "entities": clean_entities(text, entities, reading), **fields}


def _check_not_token_offsets(text: str, tokens: Any, entities: list[Entity]) -> None:
    """Nested-NER code bases, which say `type` for `label`, count tokens even where they keep the text."""
    places = locate_tokens(text, tokens) or []
    edges = {offset for place in places for offset in place}
    offsets = {offset for entity in entities for offset in (entity["start"], entity["end"])}
    if places and max(offsets) <= len(places) and not offsets <= edges:
        raise PodaError(
            'these offsets seem to count tokens; drop "text" if they do, or "tokens" if they count characters'
        )


def _find_spans(row: Mapping[str, Any]) -> str | None:
    """The key of the entities. Under `label`, a list of strings is a document's classes instead."""
    keys = [key for name in SPAN_KEYS if (key := find_key(row, name, holding=(list, tuple)))]
    if "entities" in keys or row.get("entities") is not None:
        return "entities"
    keys = [key for key in keys if not any(isinstance(item, str | int) for item in row[key])]
    return max(keys, key=lambda key: bool(row[key]), default=None)


def _why_unlabelled(row: Mapping[str, Any]) -> str:
    if key := find_key(row, *SPAN_KEYS):
        return f"{key!r} should list entities with a start, an end and a label, found {shorten(row[key])}"
    return 'this text has no labels; give it "entities", an empty list if it has none'
