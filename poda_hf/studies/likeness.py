"""When two texts count as the same, or nearly."""

from collections.abc import Set
from unicodedata import normalize

from poda_hf.words import find_words

_NEAR_OVERLAP = 0.7
_NEAR_CONTAINMENT = 0.9


def plain_words(text: str) -> tuple[str, ...]:
    """The same whatever the case and the spacing."""
    text = normalize("NFKC", text).casefold()
    return tuple(text[start:end] for start, end in find_words(text))


def vocabulary(text: str) -> frozenset[str]:
    """Without punctuation, and with all numbers alike: the rows of a table differ in little else."""
    words = (word for word in plain_words(text) if word[0].isalnum())
    return frozenset(word if any(map(str.isalpha, word)) else "0" for word in words)


def overlap(one: Set[str], other: Set[str]) -> float:
    shared = len(one & other)
    return shared and shared / (len(one) + len(other) - shared)


def nearly_repeats(new: Set[str], old: Set[str]) -> bool:
    return overlap(new, old) >= _NEAR_OVERLAP or len(new & old) >= _NEAR_CONTAINMENT * len(new)
