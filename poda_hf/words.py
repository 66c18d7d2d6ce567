"""Where a mention may start and end. Training and prediction share this, so `Leeds,` reads as `Leeds ,`."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate

import regex

from poda_hf.spans import Record, Span

GRANULARITIES = ("word", "part", "character")
"""Coarsest first. `Washington-based` and `20mg` are one word each; `based` and `20` are parts."""

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
_LETTER = rf"(?:[[\p{{L}}\p{{N}}]--{_UNSPACED}]\p{{M}}*)"
_POSSESSIVE = rf"['’][sS](?!{_LETTER})"
_JOINER = rf"(?:[\-.&/_:@+\p{{Cf}}]|,(?=\d)|(?!{_POSSESSIVE})['’])"
# The cap on a word's length keeps one endless word from being one endless unit of work.
_WORD = regex.compile(
    rf"{_POSSESSIVE}|{_LETTER}(?:{_JOINER}?{_LETTER}){{0,39}}|(?![\s\p{{Cc}}\p{{Cf}}])\X", regex.V1
)
_CHARACTER = regex.compile(r"\X\p{Cf}*")
_CLOSER = regex.compile(rf"[.,;:!?)\]%]|{_POSSESSIVE}", regex.V1)


def find_words(text: str) -> list[Span]:
    return [match.span() for match in _WORD.finditer(text)]


def characters(word: str) -> list[str]:
    """Characters as a reader sees them: an accent stays with its letter."""
    return list(word) if word.isascii() else _CHARACTER.findall(word)


def is_closer(word: str) -> bool:
    """Whether ordinary writing puts no space before this word."""
    return _CLOSER.fullmatch(word) is not None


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


def granularity_of(records: Iterable[Record]) -> str:
    """The coarsest granularity under which every gold entity can be predicted."""
    level = 0
    for record in records:
        text = record["text"]
        edges = {entity[side] for entity in record["entities"] for side in ("start", "end")}
        for start, end in find_words(text):
            inner = {offset - start for offset in range(start + 1, end) if offset in edges}
            while level < 2 and not inner <= set(cuts(text[start:end], GRANULARITIES[level])):
                level += 1
    return GRANULARITIES[level]
