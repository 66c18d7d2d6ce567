"""One row of a JSON file, a table or a dataset, sent to the reader that knows its keys."""

from collections.abc import Mapping
from typing import Any

from poda_hf.errors import PodaError
from poda_hf.readers import character_spans, label_studio, spacy_json, token_spans, token_tags
from poda_hf.readers.reading import Reading, located, shorten
from poda_hf.spans import Record

# The most particular come first.
_SHAPES = (label_studio, spacy_json, token_spans, token_tags, character_spans)


def read_row(row: Any, where: str, reading: Reading) -> list[Record]:
    """No record for a task that was rejected, several for a document of sentences."""
    with located(where):
        if is_offsets_pair(row):
            reading.announce("spaCy's offsets")
            row = {**row[1], "text": row[0]}
        elif isinstance(row, str):
            row = {"text": row}
        if not isinstance(row, Mapping):
            raise PodaError(f'expected an object with "text", found {shorten(row)}')
        for shape in _SHAPES:
            if shape.matches(row):
                return list(shape.read(row, reading))
        if "text" in row:
            raise PodaError(f'"text" should be a string, found {shorten(row["text"])}')
        raise PodaError(f'found no "text" and no "tokens" among the keys {shorten(list(row))}')


def is_offsets_pair(row: Any) -> bool:
    """spaCy's `[text, {"entities": [...]}]`, the one row that is a list."""
    return (
        isinstance(row, list | tuple)
        and len(row) == 2
        and isinstance(row[0], str)
        and isinstance(row[1], Mapping)
    )


def wrapped_rows(value: Any) -> list[Any] | None:
    """The rows of an export like `{"classes": [...], "annotations": [rows]}`, which is no row itself."""
    if not isinstance(value, Mapping) or _is_row(value) or "text" in value:
        return None
    lists = [
        items
        for items in value.values()
        if isinstance(items, list) and any(_is_row(item) for item in items[:1])
    ]
    return lists[0] if len(lists) == 1 else None


def _is_row(value: Any) -> bool:
    if isinstance(value, Mapping):  # An entity may have a text too.
        return "start" not in value and any(shape.matches(value) for shape in _SHAPES)
    return is_offsets_pair(value)
