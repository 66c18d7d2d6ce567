"""The tagger's target: an IOB2 tag for each unit of the text, in one layer for each level of nesting.

A layer's classes are 0 for O, then B and I for each label in turn.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from poda_hf.spans import Entity, Span
from poda_hf.tags import TokenSpan, spans_to_tags
from poda_hf.words import covered, find_units

IGNORED = -100


class TaggedText(NamedTuple):
    input_ids: list[int]
    units: list[Span]
    pieces: list[range]  # Each unit's tokens.


def tag_layers(units: Sequence[Span], entities: Iterable[Entity]) -> list[list[str]]:
    spans: set[TokenSpan] = {
        (place.start, place.stop, entity["label"])
        for entity in entities
        if (place := covered(units, entity["start"], entity["end"]))
    }
    return spans_to_tags(spans, len(units))


class TagFormat:
    def __init__(self, labels: Iterable[str], *, layers: int, granularity: str, tokenizer: Any) -> None:
        self.labels, self.layers, self.granularity, self.tokenizer = (
            list(labels),
            layers,
            granularity,
            tokenizer,
        )
        self.tags = ["O", *(f"{position}-{label}" for label in self.labels for position in "BI")]
        self._classes = {tag: index for index, tag in enumerate(self.tags)}

    @property
    def class_names(self) -> list[str]:
        """The stock `id2label`. A flat model's is an ordinary one."""
        return [
            f"{tag} (layer {layer + 1})" if layer else tag
            for layer in range(self.layers)
            for tag in self.tags
        ]

    def count(self, word: str) -> int:
        return _count_tokens(self.tokenizer, word)

    def tokenize(self, texts: Sequence[str]) -> list[TaggedText]:
        """Whole texts go to the tokenizer, as they do in the stock pipeline."""
        encodings = self.tokenizer(list(texts), split_special_tokens=True, verbose=False).encodings
        return [self._align(text, encoding) for text, encoding in zip(texts, encodings, strict=True)]

    def classes(self, text: TaggedText, entities: Iterable[Entity], *, all_pieces: bool) -> list[list[int]]:
        """[tokens, layers]. A word's later pieces continue its entity, which is how the stock pipeline groups."""
        layers = tag_layers(text.units, entities)
        layers += [["O"] * len(text.units)] * (self.layers - len(layers))
        classes = [[IGNORED] * self.layers for _ in text.input_ids]
        for unit, pieces in reversed(list(enumerate(text.pieces))):
            first = [self._classes[tags[unit]] for tags in layers[: self.layers]]
            classes[pieces[0]] = first
            for piece in pieces[1:] if all_pieces else ():
                classes[piece] = [index + index % 2 for index in first]
        return classes

    def _align(self, text: str, encoding: Any) -> TaggedText:
        special = encoding.special_tokens_mask
        first = special.index(0) if 0 in special else 0
        # A token that is only a space belongs to the word after it.
        offsets = [
            (start, end) if text[start:end].strip() else (end, end + 1)
            for start, end in encoding.offsets[first : first + special.count(0)]
        ]
        units = find_units(text, self.granularity)
        pieces = []
        for start, end in units:
            place = covered(offsets, start, end)
            # A character that the tokenizer drops goes with the token before it.
            pieces.append(
                range(first + place.start, first + place.stop) or range(first + place.start)[-1:] or range(1)
            )
        return TaggedText(encoding.ids, units, pieces)


@lru_cache(maxsize=20_000)
def _count_tokens(tokenizer: Any, word: str) -> int:
    return len(tokenizer.backend_tokenizer.encode(word, add_special_tokens=False))
