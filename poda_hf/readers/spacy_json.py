"""spaCy's training JSON: documents of paragraphs of sentences of tokens with BILUO tags."""

from collections.abc import Iterator, Mapping
from typing import Any

from poda_hf.errors import PodaError
from poda_hf.readers import character_spans, token_tags
from poda_hf.readers.reading import Reading, objects
from poda_hf.spans import Record


def matches(row: Mapping[str, Any]) -> bool:
    return isinstance(row.get("paragraphs"), list) and "text" not in row


def read(row: Mapping[str, Any], reading: Reading) -> Iterator[Record]:
    reading.announce("spaCy's training JSON")
    for paragraph in objects(row, "paragraphs"):
        if isinstance(paragraph.get("raw"), str) and paragraph.get("entities"):
            yield from character_spans.read(
                {"text": paragraph["raw"], "entities": paragraph["entities"]}, reading
            )
            continue
        if "sentences" not in paragraph:
            raise PodaError("a paragraph has no 'sentences'")
        for sentence in objects(paragraph, "sentences"):
            tokens = objects(sentence, "tokens")
            tags = [token.get("ner") for token in tokens]
            if reading.labelled and any(tag in (None, "", "-") for tag in tags):  # spaCy's "unknown"
                reading.notes["sentences with tokens not yet annotated, skipped"] += 1
                continue
            yield from token_tags.read(
                {"tokens": [token.get("orth") for token in tokens], "tags": tags}, reading
            )
