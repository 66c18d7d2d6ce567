"""A text as a generator sees it, and the way from a mention's string back to its offsets."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from poda_hf.spans import Span
from poda_hf.targets.vocabulary import Tokens, Vocabulary
from poda_hf.words import GRANULARITIES, covered, cuts, find_words


class _Index(NamedTuple):
    key: str  # The keys of all words, joined.
    starts: dict[int, int]  # Position in the key -> offset in the text.
    ends: dict[int, int]


class Sentence:
    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self.text = text
        self.vocabulary = vocabulary
        self.spans = find_words(text)
        self.words = [text[start:end] for start, end in self.spans]
        self._indexes: dict[str, _Index] = {}

    def units(self, granularity: str) -> tuple[list[Span], list[Tokens]]:
        """The stretches that a mention is made of, and the tokens of each."""
        spans, tokens = [], []
        for (offset, _), word in zip(self.spans, self.words, strict=True):
            for left, right in pairwise(cuts(word, granularity)):
                shown = self.vocabulary.show(word[left:right])
                spans.append((offset + left, offset + right))
                tokens.append(self.vocabulary.encode(shown.lstrip() if left else shown))
        return spans, tokens

    def snap(self, start: int, end: int) -> Span | None:
        """The span without white space at its edges and with whole characters; None if nothing is left."""
        words = covered(self.spans, start, end)
        if not words:
            return None
        first, last = (
            [self.spans[word][0] + cut for cut in cuts(self.words[word], "character")]
            for word in (words[0], words[-1])
        )
        return (
            first[max(bisect_right(first, start) - 1, 0)],
            last[min(bisect_left(last, end), len(last) - 1)],
        )

    def mention(self, start: int, end: int) -> list[str]:
        """The span's words. The first and the last may be partial."""
        spans = (self.spans[word] for word in covered(self.spans, start, end))
        return [self.text[max(left, start) : min(right, end)] for left, right in spans]

    def occurrence(self, start: int, end: int) -> int:
        """Which of the spans that look the same this one is, from 1."""
        key = "".join(map(self.vocabulary.key, self.mention(start, end)))
        numbered = enumerate(self.occurrences(key), 1)
        return next((number for number, span in numbered if span == (start, end)), 1)

    def occurrences(self, key: str) -> Iterator[Span]:
        """The spans with this key: whole words first, so `Mayor` never makes `May` a second occurrence."""
        seen = set()
        for granularity in GRANULARITIES if key else ():
            index = self._index(granularity)
            position = index.key.find(key)
            while position >= 0:
                if position in index.starts and position + len(key) in index.ends:
                    span = (index.starts[position], index.ends[position + len(key)])
                    if span not in seen:
                        seen.add(span)
                        yield span
                position = index.key.find(key, position + 1)

    def _index(self, granularity: str) -> _Index:
        if granularity not in self._indexes:
            keys, starts, ends, position = [], {}, {}, 0
            for (offset, _), word in zip(self.spans, self.words, strict=True):
                edges = cuts(word, granularity)
                for left, right in pairwise(edges):
                    keys.append(self.vocabulary.key(word[left:right]))
                    starts[position] = offset + left
                    position += len(keys[-1])
                    ends[position] = offset + right
            self._indexes[granularity] = _Index("".join(keys), starts, ends)
        return self._indexes[granularity]
