"""The sentences that a card shows, with what the model finds in them."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from poda_hf.extraction.base import Extractor
from poda_hf.spans import Record

_SHOWN = 4


@cache
def sample_sentences() -> tuple[str, ...]:
    lines = files("poda_hf").joinpath("sample/test.jsonl").read_text(encoding="utf-8").splitlines()
    return tuple(json.loads(line)["text"] for line in lines[:_SHOWN])


def predict_examples(extractor: Extractor, sentences: Sequence[str] | None) -> list[Record]:
    """Without sentences it takes the package's own: a user's data is shown only on request."""
    texts = [sentences] if isinstance(sentences, str) else list(sentences or sample_sentences())
    found = extractor.extract(texts)
    return [{"text": text, "entities": entities} for text, entities in zip(texts, found, strict=True)]
