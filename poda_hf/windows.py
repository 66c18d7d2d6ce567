"""Overlapping windows over a text that is too long for one pass."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple

from poda_hf.spans import Entity, Record, excerpt
from poda_hf.words import find_words

MAX_WINDOW_TOKENS = 192


class Window(NamedTuple):
    start: int
    end: int
    # An entity belongs to the one window whose core holds its middle, so it is found once.
    core_start: int
    core_end: int

    def owns(self, entity: Entity) -> bool:
        return self.core_start <= (entity["start"] + entity["end"]) // 2 < self.core_end


def windows(
    text: str, count_tokens: Callable[[str], int], limit: int = MAX_WINDOW_TOKENS
) -> Iterator[Window]:
    """Windows of at most `limit` tokens that overlap by a quarter. A blank text has none."""
    words = find_words(text)
    before = [0, *accumulate(count_tokens(text[start:end]) for start, end in words)]
    first = core_start = 0
    while first < len(words):
        stop = max(bisect_right(before, before[first] + limit) - 1, first + 1)
        start, end = words[first][0], words[stop - 1][1]
        if stop == len(words):
            yield Window(start, end, core_start, len(text))
            return
        first = max(bisect_left(before, before[stop] - limit // 4), first + 1)
        core_end = words[(first + stop) // 2][0]
        yield Window(start, end, core_start, core_end)
        core_start = core_end


def split_record(record: Record, count_tokens: Callable[[str], int]) -> Iterator[Record]:
    """A labelled record's windows. One that would cut an entity widens to hold it whole."""
    entities = sorted(record["entities"], key=lambda entity: entity["start"])
    starts = [entity["start"] for entity in entities]
    longest = max((entity["end"] - entity["start"] for entity in entities), default=0)
    for start, end, _, _ in windows(record["text"], count_tokens):
        near = entities[bisect_left(starts, start - longest) : bisect_left(starts, end)]
        touching = [entity for entity in near if entity["end"] > start]
        start = min([start, *(entity["start"] for entity in touching)])
        end = max([end, *(entity["end"] for entity in touching)])
        near = entities[bisect_left(starts, start) : bisect_left(starts, end)]
        yield excerpt({**record, "entities": near}, start, end)
