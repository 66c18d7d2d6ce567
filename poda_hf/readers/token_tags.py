"""Rows with a list of tokens and a tag for each, as on the Hub and in EntLM's splits."""

from collections.abc import Iterator, Mapping
from typing import Any

from poda_hf.errors import PodaError
from poda_hf.readers.reading import Reading, find_key, shorten, without
from poda_hf.readers.tokens import as_entities, parse_tokens, token_record
from poda_hf.spans import Record
from poda_hf.tags import tags_to_spans

TOKEN_KEYS = ("tokens", "words", "token", "text", "sentence")
TAG_KEYS = ("ner_tags", "ner_labels", "ner_tag", "ner", "tags", "labels", "label", "tag")


def matches(row: Mapping[str, Any]) -> bool:
    tokens = find_key(row, *TOKEN_KEYS, holding=(list, tuple))
    if tokens is None or find_key(row, "text", holding=str) is None:
        return tokens is not None
    # Beside a text, `tags` may be the user's own field, so they must be one a token.
    tags = find_key(row, *TAG_KEYS, holding=(list, tuple))
    if tags is None or find_key(row, "entities", "spans"):
        return False
    one_a_token = len(row[tags]) == len(row[tokens]) or tags.startswith("ner")
    return one_a_token and any(isinstance(tag, str | int) for tag in row[tags])


def read(row: Mapping[str, Any], reading: Reading) -> Iterator[Record]:
    reading.announce("rows of tokens and tags")
    token_key = find_key(row, *TOKEN_KEYS, holding=(list, tuple))
    tag_key = find_key(row, *TAG_KEYS, holding=(list, tuple))
    tokens = parse_tokens(row[token_key or "tokens"])
    spans = []
    if reading.labelled:
        if tag_key is None:
            raise PodaError('these tokens have no labels; give them "ner_tags", one for each token')
        tags = _parse_tags(row[tag_key])
        if len(tags) != len(tokens):
            raise PodaError(f"there are {len(tokens)} tokens but {len(tags)} tags")
        spans = tags_to_spans(tags)
    yield token_record(tokens, as_entities(spans), reading, without(row, token_key, tag_key))


def _parse_tags(tags: list[Any]) -> list[str]:
    for tag in tags:
        if not isinstance(tag, str) or tag.isdecimal():
            raise PodaError(
                f"the tag {shorten(tag)} is not a name like 'B-PER'; numbers can be read only from "
                "a dataset or parquet file whose ClassLabel names them"
            )
    return [tag.strip() for tag in tags]
