"""One row of a JSON file, a table or a dataset, sent to the reader that knows its keys."""

from collections.abc import Mapping
from typing import Any

from poda_hf.errors import PodaError
from poda_hf.readers import character_spans, token_spans, token_tags
from poda_hf.readers.reading import Reading, located, shorten
from poda_hf.spans import Record

# The most particular come first.
_SHAPES = (token_spans, token_tags, character_spans)


def read_row(row: Any, where: str, reading: Reading) -> list[Record]:
    """No record for a task that was rejected, several for a document of sentences."""
    with located(where):
        if isinstance(row, str) and not reading.labelled:
            row = {"text": row}
        if not isinstance(row, Mapping):
            raise PodaError(f'expected an object with "text", found {shorten(row)}')
        for shape in _SHAPES:
            if shape.matches(row):
                return list(shape.read(row, reading))
        if "text" in row:
            raise PodaError(f'"text" should be a string, found {shorten(row["text"])}')
        raise PodaError(f'found no "text" and no "tokens" among the keys {shorten(list(row))}')
