"""Where a mention may start and end. Training and prediction share this, so `Leeds,` reads as `Leeds ,`."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from operator import itemgetter

import regex

from poda_hf.spans import Record, Span

GRANULARITIES = ("word", "part", "character")
"""Coarsest first. `Washington-based` and `20mg` are one word each; `based` and `20` are parts."""

_ENTITIES_PER_SLIP = 200

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
_LETTER = rf"(?:[[\p{{L}}\p{{N}}]--{UNSPACED}]\p{{M}}*)"
_POSSESSIVE = rf"['’][sS](?!{_LETTER})"
_JOINER = rf"(?:[\-.&/_:@+\p{{Cf}}]|,(?=\d)|(?!{_POSSESSIVE})['’])"
# What \X matches at a flag, which it finds by counting back over all the flags before it.
_FLAG = r"\p{Regional_Indicator}{1,2}[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}]*"
# The cap on a word's length keeps one endless word from being one endless unit of work.
_WORD = regex.compile(
    rf"{_POSSESSIVE}|{_LETTER}(?:{_JOINER}?{_LETTER}){{0,39}}|{_FLAG}|(?![\s\p{{Cc}}\p{{Cf}}])\X", regex.V1
)
_CHARACTER = regex.compile(r"\X\p{Cf}*")
_CLOSER = regex.compile(rf"[.,;:!?)\]%]|{_POSSESSIVE}", regex.V1)
_LAST_DOT_OF_INITIALS = regex.compile(r"(?<=(?<![\w.])(?:\p{L}\.){1,8}\p{L})\.")


def find_words(text: str) -> list[Span]:
    return list(iter_words(text))


def iter_words(text: str) -> Iterator[Span]:
    return (match.span() for match in _WORD.finditer(text))


def marked_words(record: Record) -> Iterator[tuple[int, int, bool]]:
    """Each word's start and end, and whether an entity touches it."""
    ahead = sorted(((entity["start"], entity["end"]) for entity in record["entities"]), reverse=True)
    labelled_until = 0
    for start, end in iter_words(record["text"]):
        while ahead and ahead[-1][0] < end:
            labelled_until = max(labelled_until, ahead.pop()[1])
        yield start, end, start < labelled_until


def characters(word: str) -> list[str]:
    """Characters as a reader sees them: an accent stays with its letter."""
    return list(word) if word.isascii() else _CHARACTER.findall(word)


def is_closer(word: str) -> bool:
    """Whether ordinary writing puts no space before this word."""
    return _CLOSER.fullmatch(word) is not None


def closes_initials(text: str, position: int) -> bool:
    """Whether the last dot of a word such as `U.S.` or `p.m.` stands here."""
    return _LAST_DOT_OF_INITIALS.match(text, position) is not None


@lru_cache(maxsize=4096)
def cuts(word: str, granularity: str) -> tuple[int, ...]:
    """The offsets in a word, both ends included, at which a mention may start or end."""
    if granularity == "word":
        return (0, len(word))
    units = characters(word)
    kinds = [(unit[0].isalpha(), unit[0].isnumeric()) for unit in units]
    offsets = accumulate(map(len, units[:-1]))
    inner = [
        offset
        for offset, before, after in zip(offsets, kinds, kinds[1:], strict=False)
        if granularity == "character" or before != after or not any(before)
    ]
    return (0, *inner, len(word))


def find_units(text: str, granularity: str) -> list[Span]:
    """The stretches between the places where a mention may start or end."""
    if granularity == "word":
        return find_words(text)
    return [
        (start + left, start + right)
        for start, end in find_words(text)
        for left, right in pairwise(cuts(text[start:end], granularity))
    ]


def covered(spans: Sequence[Span], start: int, end: int) -> range:
    """Which of these ordered, disjoint spans overlap a stretch of the text."""
    return range(bisect_right(spans, start, key=itemgetter(1)), bisect_left(spans, end, key=itemgetter(0)))


def granularity_of(records: Iterable[Record]) -> str:
    """The coarsest granularity under which the gold entities can be predicted."""
    needs: Counter[str] = Counter()
    entities = 0
    for record in records:
        text = record["text"]
        edges = {entity[side] for entity in record["entities"] for side in ("start", "end")}
        entities += len(record["entities"])
        for start, end in find_words(text):
            if inner := {offset - start for offset in range(start + 1, end) if offset in edges}:
                needs["part" if inner <= set(cuts(text[start:end], "part")) else "character"] += 1
    # One slip of the mouse in a large set must not let every mention end in the middle of a word.
    slips = entities // _ENTITIES_PER_SLIP
    return "character" if needs["character"] > slips else "part" if needs.total() > slips else "word"
