"""Records in other tools' formats. What a format cannot hold is counted and said."""

import json
from collections.abc import Iterable
from itertools import pairwise
from typing import TextIO

import regex

from poda_hf.readers import doccano, label_studio
from poda_hf.readers.reading import logger
from poda_hf.spans import Record, Span
from poda_hf.tags import UNSPACED, join_tokens, locate_tokens, spans_to_tags

_WORD = regex.compile(rf"{UNSPACED.pattern}\p{{M}}*|(?:(?!{UNSPACED.pattern})\w)+|(?=[^\s\x1c-\x1f])\X")


def write_records(records: Iterable[Record], stream: TextIO, *, format: str = "records") -> None:
    if format != "records":
        records = _without_discontinuous(records, format)
    WRITERS[format](records, stream)


def _without_discontinuous(records: Iterable[Record], format: str) -> list[Record]:
    kept, dropped = [], 0
    for record in records:
        entities = [entity for entity in record["entities"] if "fragments" not in entity]
        dropped += len(record["entities"]) - len(entities)
        kept.append(record | {"entities": entities})
    if dropped:
        logger.warning("discontinuous entities left out, as %s cannot hold them: %d", format, dropped)
    return kept


def _write_json_lines(records: Iterable[Record], stream: TextIO) -> None:
    stream.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def _write_conll(records: Iterable[Record], stream: TextIO) -> None:
    """IOB2 between tabs, with one column of tags for each nesting level."""
    sentences, respaced, blank = [], 0, 0
    for record in records:
        places = _token_places(record)
        tokens = [record["text"][start:end] for start, end in places]
        first = {start: index for index, (start, _) in enumerate(places)}
        after = {end: index for index, (_, end) in enumerate(places, 1)}
        spans = [(first[one["start"]], after[one["end"]], one["label"]) for one in record["entities"]]
        if tokens:
            sentences.append((tokens, spans_to_tags(spans, len(tokens))))
            respaced += join_tokens(tokens)[0] != record["text"]
        else:
            blank += 1
    depth = max((len(levels) for _, levels in sentences), default=1)
    for tokens, levels in sentences:
        levels += [["O"] * len(tokens)] * (depth - len(levels))
        stream.writelines("\t".join(row) + "\n" for row in zip(tokens, *levels, strict=True))
        stream.write("\n")
    if respaced:
        logger.warning("texts whose spacing is lost, as conll holds only tokens: %d", respaced)
    if blank:
        logger.warning("blank texts left out, as conll cannot hold them: %d", blank)


def _token_places(record: Record) -> list[Span]:
    """The record's own tokens, or else words and marks; either way cut where an entity starts or ends."""
    text = record["text"]
    places = locate_tokens(text, record.get("tokens"))
    if places is None or any(regex.search(r"[\t\r\n]", text[start:end]) for start, end in places):
        places = [match.span() for match in _WORD.finditer(text)]
    cuts = {offset for place in places for offset in place}
    cuts |= {entity[edge] for entity in record["entities"] for edge in ("start", "end")}
    return [(start, end) for start, end in pairwise(sorted(cuts)) if text[start:end].strip()]


WRITERS = {
    "records": _write_json_lines,
    "conll": _write_conll,
    "label-studio": label_studio.write,
    "doccano": doccano.write,
}
