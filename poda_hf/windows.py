"""A text as windows that each fit one pass, and that look like the sentences which models are trained on."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from heapq import merge
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from poda_hf.errors import PodaError
from poda_hf.sentences import sentence_starts
from poda_hf.spans import Entity, Record, excerpt, in_reading_order
from poda_hf.words import iter_words

# Words are counted one by one, and may take more tokens in a row; this leaves room for that in 512 positions.
MAX_WINDOW_TOKENS = 192
_OVERLAP_TOKENS = 48
_SHORT_TEXT_TOKENS = 64
_TWO_SENTENCES_TOKENS = 40
_FRAGMENT_TOKENS = 8

_CHARACTERS_PER_TOKEN = 4
_LONGEST_PIECE = 80  # Characters: only endless accents or joined emoji make a longer word.
_INVISIBLE_GAP_TOKENS = 4  # A tagger reads a run of zero-width characters as one, of up to four bytes.

CountTokens: TypeAlias = Callable[[str], int]
_Piece: TypeAlias = tuple[int, int, int]
"""The start, end and tokens of a stretch that no window cuts: as a rule, a word."""


class Window(NamedTuple):
    start: int
    end: int
    # An entity belongs to the one window whose core holds its middle, so it is found once.
    core_start: int
    core_end: int

    def owns(self, entity: Entity) -> bool:
        return self.core_start <= (entity["start"] + entity["end"]) // 2 < self.core_end


def windows(text: str, count_tokens: CountTokens) -> Iterator[Window]:
    """Each is a sentence or a few short ones; those of an endless sentence overlap. A blank text has none."""
    return _Layout(text, _pieces(text, count_tokens)).windows()


def split_record(record: Record, count_tokens: CountTokens) -> Iterator[Record]:
    """A labelled record's windows. None cuts an entity."""
    text, entities = record["text"], in_reading_order(record["entities"])
    starts = [entity["start"] for entity in entities]
    for start, end, _, _ in _Layout(text, _fused(text, _pieces(text, count_tokens), entities)).windows():
        near = entities[bisect_left(starts, start) : bisect_left(starts, end)]
        yield excerpt({**record, "entities": near}, start, end)


def _pieces(text: str, count_tokens: CountTokens) -> Iterator[_Piece]:
    done = 0
    for word_start, word_end in iter_words(text):
        pending = [(word_start, word_end)]
        while pending:
            start, end = pending.pop()
            tokens = None
            if end - start <= _LONGEST_PIECE:
                # A long word may be one token after a space, and several after a bracket.
                tokens = max(count_tokens(text[start:end]), -((start - end) // _CHARACTERS_PER_TOKEN))
            if tokens is None or (tokens > _OVERLAP_TOKENS and end - start > 1):
                middle = (start + end) // 2
                pending += [(middle, end), (start, middle)]
                continue
            yield start, end, tokens + (_INVISIBLE_GAP_TOKENS if text[done:start].strip() else 0)
            done = end


def _fused(text: str, pieces: Iterable[_Piece], entities: Iterable[Entity]) -> Iterator[_Piece]:
    """The pieces, with those of each entity made one."""
    start = end = tokens = 0
    for left, right, more in merge(pieces, sorted((one["start"], one["end"], 0) for one in entities)):
        if left >= end:
            if tokens:
                yield start, end, tokens
            start, tokens = left, 0
        end, tokens = max(end, right), tokens + more
        if tokens > MAX_WINDOW_TOKENS:
            raise PodaError(
                f"the entity that starts {text[start : start + 40]!r}, at offset {start}, is longer than a "
                f"window of {MAX_WINDOW_TOKENS} tokens (with any that overlap it); shorten or remove it"
            )
    if tokens:
        yield start, end, tokens


class _Layout:
    """A text's pieces, in arrays, as a document has millions. A `range` here is a run of them."""

    def __init__(self, text: str, pieces: Iterable[_Piece]) -> None:
        self.text = text
        self.starts, self.ends, self.tokens_before = array("I"), array("I"), array("Q", [0])
        for start, end, tokens in pieces:
            self.starts.append(start)
            self.ends.append(end)
            self.tokens_before.append(self.tokens_before[-1] + tokens)

    def windows(self) -> Iterator[Window]:
        core_start = 0
        for passage in self._passages():
            for run, core_stop in self._overlapping(passage):
                core_end = self.starts[core_stop] if core_stop < len(self.starts) else len(self.text)
                start, end = self.starts[run.start], self.ends[run.stop - 1]
                if any(iter_words(self.text[start:end])):  # Part of an endless emoji may be joiners alone.
                    yield Window(start, end, core_start, core_end)
                    core_start = core_end

    def _tokens(self, first: int, stop: int) -> int:
        return self.tokens_before[stop] - self.tokens_before[first]

    def _passages(self) -> Iterator[range]:
        """Sentences, with short ones joined."""
        first, last = 0, len(self.starts)
        if self._tokens(first, last) > _SHORT_TEXT_TOKENS:
            for cut, following in pairwise([*self._sentence_cuts(), last]):
                full = self._tokens(first, following) > _TWO_SENTENCES_TOKENS
                if full and min(self._tokens(first, cut), self._tokens(cut, last)) >= _FRAGMENT_TOKENS:
                    yield range(first, cut)
                    first = cut
        if last:
            yield range(first, last)

    def _sentence_cuts(self) -> Iterator[int]:
        for offset in sentence_starts(self.text):
            cut = bisect_left(self.starts, offset)
            if cut and self.ends[cut - 1] <= offset:
                yield cut

    def _overlapping(self, passage: range) -> Iterator[tuple[range, int]]:
        """Runs that fit a window, each with the piece at which its core stops."""
        before, first = self.tokens_before, passage.start
        while self._tokens(first, passage.stop) > MAX_WINDOW_TOKENS:
            stop = bisect_right(before, before[first] + MAX_WINDOW_TOKENS) - 1
            # The overlap shrinks where the next piece would not fit beside it.
            shared_from = max(before[stop] - _OVERLAP_TOKENS, before[stop + 1] - MAX_WINDOW_TOKENS)
            following = bisect_left(before, shared_from)
            yield range(first, stop), bisect_left(before, (before[following] + before[stop]) // 2)
            first = following
        yield range(first, passage.stop), passage.stop
