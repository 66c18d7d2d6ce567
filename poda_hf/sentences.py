"""Where sentences start. A false start would cut an entity, and a missed one only joins two sentences."""

from collections.abc import Iterator
from itertools import chain, pairwise

import regex
from sentencex import get_sentence_boundaries

# The library is quadratic in a paragraph that is not ASCII, so it is given a block at a time.
_BLOCK = 1_000
_LOOKAHEAD = 100

# Initials, ordinals and the abbreviations of other languages: `J . Smith`, `3. Mai`, `г. Москва`, `Sr. Ruiz`.
_AFTER_ABBREVIATION = regex.compile(
    r"(?<=(?<![\w'’%-])(?:[\p{Lu}\p{Ll}]|\p{Lu}\p{Ll}{1,2}|\p{Cyrillic}{2}|\d{1,2}(?=\.)) ?\. ?)"
)
# The library also starts a sentence at what may number a list, as in `Proleter (Z)`.
_AFTER_A_STOP = regex.compile(r"(?<=[\p{Sentence_Terminal}…\n\r།][\W_]{0,20})")
_CAPITAL = regex.compile(r"\p{Lu}")
_CONTINUATION = regex.compile(r"\s*[\p{Ll},;:)\]]")
_LINE_START = regex.compile(r"(?<=[\n\r\f\u2028\u2029])[ \t]*+\S")
_LOWER_CASE = regex.compile(r"[ \t]*[\p{Ll}\p{Lo}]")  # Or a script without case.
_LINES_TO_JUDGE_BY_CASE = 3
_LINES_TO_JUDGE_BY_WIDTH = 8


def sentence_starts(text: str) -> Iterator[int]:
    """In order, and without the first. White space may lie between such an offset and its sentence."""
    for start, end in pairwise(chain([0], _trusted_starts(text), [len(text)])):
        if start:
            yield start
        yield from _list_items(text, start, end)


def _trusted_starts(text: str) -> Iterator[int]:
    for previous, start in pairwise(chain([0], _proposed_starts(text))):
        # Lower case starts a sentence only for a writer who uses no capitals.
        goes_on = _CONTINUATION.match(text, start, start + 3) and _CAPITAL.search(text, previous, start)
        ends_paragraph = text.count("\n", max(start - 4, 0), start) > 1
        stops = _AFTER_A_STOP.match(text, start) and not _AFTER_ABBREVIATION.match(text, start)
        if ends_paragraph or (stops and not goes_on):
            yield start


def _proposed_starts(text: str) -> Iterator[int]:
    done = 0
    while done < len(text):
        # A boundary near a block's edge is left to the block that sees both of its sides.
        offset = max(done - _LOOKAHEAD, 0)
        stop = min(done + _BLOCK, len(text))
        # English rules serve every script: they know its full stops, and the language is seldom given.
        for sentence in get_sentence_boundaries("en", text[offset : stop + _LOOKAHEAD]):
            start = offset + sentence["start_index"]
            if done < start <= stop and start < len(text):
                yield start
        done = stop


def _list_items(text: str, start: int, end: int) -> list[int]:
    """The lines of a list or a table, which have no full stops. A name may span two lines of wrapped prose."""
    lines = [match.start() for match in _LINE_START.finditer(text, start + 1, end)]
    if len(lines) < _LINES_TO_JUDGE_BY_CASE:
        return []
    in_lower_case = sum(_LOWER_CASE.match(text, line) is not None for line in lines)
    if 5 * in_lower_case < len(lines):
        return lines
    widths = [following - line for line, following in pairwise(lines)]
    full = 0.75 * max(widths)
    ragged = len(lines) >= _LINES_TO_JUDGE_BY_WIDTH and 2 * sum(width > full for width in widths) < len(
        widths
    )
    return lines if ragged else []
