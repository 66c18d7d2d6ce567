"""One reader for every command: any supported file in, records out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any
from unicodedata import normalize

from poda_hf.errors import PodaError
from poda_hf.limits import check_depth, check_text, check_types
from poda_hf.readers import brat, columns, dataset, json_file, lu_roth, plain_text, spacy_iob, spreadsheet
from poda_hf.readers.reading import Reading, located, logger
from poda_hf.readers.rows import read_row
from poda_hf.readers.source import Source, rereadable
from poda_hf.spans import Record

__all__ = ["FORMAT_NAMES", "clean_record", "read_dataset", "read_records"]

# In the order that they are tried. Plain text is what remains.
_DETECTED = {
    "parquet": dataset,
    "brat": brat,
    "json": json_file,
    "spacy-iob": spacy_iob,
    "lu-roth": lu_roth,
    "csv": spreadsheet,
    "conll": columns,
}
_FORMATS = _DETECTED | {
    "text": plain_text,
    "document": plain_text,
    "jsonl": json_file,
    "tsv": spreadsheet,
    "doccano": json_file,
    "doccano-utf16": json_file,
}
FORMAT_NAMES = tuple(sorted(_FORMATS))


def read_records(
    path: str | Path, *, format: str | None = None, encoding: str | None = None, labelled: bool = True
) -> Iterator[Record]:
    """The records of a file, of standard input for `-`, or of a dataset for `hf:NAME[:CONFIG]:SPLIT`.

    With `labelled=False` they have no `entities`: labels are not looked at, and plain text is accepted.
    """
    if format is not None and format not in _FORMATS:
        raise PodaError(f"unknown format {format!r}; choose from {', '.join(FORMAT_NAMES)}")
    if str(path).startswith(dataset.HUB_PREFIX):
        reading = Reading(str(path), labelled, announced=False)
        yield from _reported(dataset.read_named(reading), reading)
        return
    name = "standard input" if str(path) == "-" else str(path)
    with rereadable(path) as file:
        source = Source(name, labelled, format, announced=False, path=file, encoding=encoding)
        yield from _reported((_FORMATS[format] if format else _detect(source)).read(source), source)


def read_dataset(rows: Iterable[Mapping[str, Any]], name: str, *, labelled: bool = True) -> Iterator[Record]:
    """The records of a `datasets.Dataset` or a list of rows. A `ClassLabel` gives its tags their names."""
    reading = Reading(name, labelled)
    return _reported(dataset.read_loaded(rows, reading), reading)


def clean_record(row: Mapping[str, Any], where: str) -> Record:
    """One labelled record or `datasets` row, checked as a file's would be. Errors start with `where`."""
    reading = Reading(where)
    records = read_row(dataset.as_json(row), where, reading)
    if len(records) != 1:
        raise PodaError(f"{where}: expected one annotated text, found {len(records)}")
    reading.report()
    return records[0]


def _detect(source: Source) -> ModuleType:
    return next((reader for reader in _DETECTED.values() if reader.matches(source)), plain_text)


def _reported(records: Iterable[Record], reading: Reading) -> Iterator[Record]:
    number = 0
    labels: set[str] = set()
    for number, record in enumerate(records, 1):
        entities = record.get("entities", ())
        labels.update(entity["label"] for entity in entities)
        with located(f"{reading.name}, record {number}"):
            check_text(record["text"])
            check_depth(entities)
            check_types(len(labels))
        yield record
    reading.report()
    spellings = defaultdict(set)
    for label in sorted(labels):
        spellings[normalize("NFKC", label).casefold().rstrip(".")].add(label)
    for alike in spellings.values():
        if len(alike) > 1:
            logger.warning(
                "%s: the labels %s look alike, but are read as different types", reading.name, sorted(alike)
            )
    if not number and reading.labelled:
        raise PodaError(f"{reading.name} holds no labelled text")
