"""Records from tokenised sentences."""

from collections.abc import Iterable, Mapping
from typing import Any

from poda_hf.errors import PodaError
from poda_hf.readers.entities import clean_entities, pieces_of, placed
from poda_hf.readers.reading import Reading, shorten, without
from poda_hf.spans import Entity, Record
from poda_hf.tags import TokenSpan, join_tokens, locate_tokens


def parse_tokens(tokens: Any) -> list[str]:
    if not isinstance(tokens, list | tuple):
        raise PodaError(f"expected a list of tokens, found {shorten(tokens)}")
    for token in tokens:
        if not isinstance(token, str):
            raise PodaError(f"the token {shorten(token)} is not a string")
    return list(tokens)


def as_entities(spans: Iterable[TokenSpan]) -> list[Entity]:
    return [Entity(start=start, end=end, label=label) for start, end, label in spans]


def token_record(
    tokens: list[str], entities: Iterable[Entity], reading: Reading, fields: Mapping[str, Any] | None = None
) -> Record:
    """The record for entities whose offsets count tokens, the end exclusive.

    Its text is the one among the fields, if the tokens make that up, and else the tokens joined.
    """
    tokens = [token.strip() for token in tokens]
    fields = fields or {}
    text = fields.get("text")
    places = locate_tokens(text, tokens) if isinstance(text, str) else None
    if not isinstance(text, str) or places is None:
        reading.notes["texts rebuilt from their tokens, which they did not match"] += isinstance(text, str)
        text, places = join_tokens(tokens)
    record: Record = {"text": text}
    if reading.labelled:
        in_characters = []
        for entity in entities:
            if not all(0 <= start < end <= len(tokens) for start, end in pieces_of(entity)):
                raise PodaError(
                    f"the {entity['label']} entity from token {entity['start']} up to {entity['end']} "
                    f"does not fit a sentence of {len(tokens)} tokens"
                )
            pieces = [(places[start][0], places[end - 1][1]) for start, end in pieces_of(entity)]
            if filled := [(start, end) for start, end in pieces if start < end]:
                in_characters.append(placed(entity, filled))
            else:
                reading.notes["entities of white space alone, left out"] += 1
        record["entities"] = clean_entities(text, in_characters, reading)
    record["tokens"] = list(filter(None, tokens))
    reading.notes["blank tokens left out"] += len(tokens) - len(record["tokens"])
    return record | without(fields, "text", "entities", "tokens")
