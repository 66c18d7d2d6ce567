"""One reader for every command: any supported file in, records out."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from poda_hf.errors import PodaError
from poda_hf.readers import columns, json_file, plain_text
from poda_hf.readers.reading import Reading
from poda_hf.readers.rows import read_row
from poda_hf.readers.source import Source, rereadable
from poda_hf.spans import Record

__all__ = ["FORMAT_NAMES", "clean_record", "read_records"]

# In the order that they are tried. Plain text is what remains.
_DETECTED = {"json": json_file, "conll": columns}
_FORMATS = _DETECTED | {
    "text": plain_text,
    "document": plain_text,
    "jsonl": json_file,
    "doccano": json_file,
    "doccano-utf16": json_file,
}
FORMAT_NAMES = tuple(_FORMATS)


def read_records(
    path: str | Path, *, format: str | None = None, encoding: str | None = None, labelled: bool = True
) -> Iterator[Record]:
    """The records of a file, or of standard input for `-`.

    With `labelled=False` they have no `entities`: labels are not looked at, and plain text is accepted.
    """
    if format is not None and format not in _FORMATS:
        raise PodaError(f"unknown format {format!r}; choose from {', '.join(FORMAT_NAMES)}")
    name = "standard input" if str(path) == "-" else str(path)
    with rereadable(path) as file:
        source = Source(name, labelled, format, announced=False, path=file, encoding=encoding)
        empty = True
        for record in (_FORMATS[format] if format else _detect(source)).read(source):
            empty = False
            yield record
    source.report()
    if empty and labelled:
        raise PodaError(f"{name} holds no labelled text")


def clean_record(row: Mapping[str, Any], where: str) -> Record:
    """One labelled record or `datasets` row, checked as a file's would be. Errors start with `where`."""
    reading = Reading(where)
    records = read_row(row, where, reading)
    if len(records) != 1:
        raise PodaError(f"{where}: expected one annotated text, found {len(records)}")
    reading.report()
    return records[0]


def _detect(source: Source) -> ModuleType:
    return next((reader for reader in _DETECTED.values() if reader.matches(source)), plain_text)
