"""The JSON of nested-NER code bases, whose offsets count tokens, each in its own way."""

from collections.abc import Iterator, Mapping
from typing import Any

from poda_hf.errors import PodaError
from poda_hf.readers.entities import parse_entities, parse_entity, parse_offset, placed
from poda_hf.readers.reading import Reading, shorten, without
from poda_hf.readers.tokens import parse_tokens, token_record
from poda_hf.spans import Entity, Record, Span


def matches(row: Mapping[str, Any]) -> bool:
    return _is_document(row) or _is_w2ner(row) or _exclusive_key(row) is not None


def read(row: Mapping[str, Any], reading: Reading) -> Iterator[Record]:
    if _is_document(row):
        yield from _read_document(row, reading)
    elif _is_w2ner(row):
        reading.announce("W2NER's JSON")
        entities = [_from_indices(item) for item in row["ner"]] if reading.labelled else []
        # `word` groups token indices, which the record does not keep.
        fields = without(row, "sentence", "ner", "word")
        yield token_record(parse_tokens(row["sentence"]), entities, reading, fields)
    else:
        reading.announce("tokens with spans, the ends exclusive")
        key = _exclusive_key(row) or "entities"
        entities = parse_entities(row[key]) if reading.labelled else []
        yield token_record(parse_tokens(row["tokens"]), entities, reading, without(row, key))


def _is_document(row: Mapping[str, Any]) -> bool:
    return isinstance(row.get("sentences"), list) and not isinstance(row.get("text"), str)


def _is_w2ner(row: Mapping[str, Any]) -> bool:
    return (
        isinstance(row.get("sentence"), list)
        and isinstance(row.get("ner"), list)
        and all(isinstance(item, Mapping) for item in row["ner"])
    )


def _exclusive_key(row: Mapping[str, Any]) -> str | None:
    """Beside a `text`, `entities` count characters: that is our own record."""
    has_text = isinstance(row.get("text"), str)
    if row.get("tokens") is None or (has_text and row.get("entities") is not None):
        return None
    keys = ("entity_mentions", "entities")
    return next((key for key in keys if row.get(key) is not None), None)


def _read_document(row: Mapping[str, Any], reading: Reading) -> Iterator[Record]:
    """DyGIE (`ner`) counts tokens across the document, BART-NER (`ners`) within the sentence."""
    key = "ners" if row.get("ners") is not None else "ner"
    reading.announce("BART-NER's JSON" if key == "ners" else "DyGIE's JSON")
    sentences = row["sentences"]
    labels = row.get(key) if reading.labelled else [[]] * len(sentences)
    if not isinstance(labels, list) or len(labels) != len(sentences):
        raise PodaError(f"{key!r} should hold one list of entities for each of {len(sentences)} sentences")
    fields = {name: value for name, value in row.items() if not isinstance(value, list)}
    first = 0
    for sentence, items in zip(sentences, labels, strict=True):
        tokens = parse_tokens(sentence)
        entities = [
            placed(entity, [(entity["start"] - first, entity["end"] - first + 1)])
            for entity in parse_entities(items)
        ]
        yield token_record(tokens, entities, reading, fields)
        if key == "ner":
            first += len(tokens)


def _from_indices(item: Mapping[str, Any]) -> Entity:
    if not isinstance(item.get("index"), list) or not item["index"]:
        raise PodaError(f"an entity needs an 'index' that lists its tokens, found {shorten(item)}")
    runs: list[Span] = []
    for index in sorted(set(map(parse_offset, item["index"]))):
        start = runs.pop()[0] if runs and runs[-1][1] == index else index
        runs.append((start, index + 1))
    return placed(parse_entity({**item, "start": 0, "end": 0}), runs)
