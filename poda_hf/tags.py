"""Tag schemes to spans and back, and the text that a list of tokens stands for."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import regex

from poda_hf.errors import PodaError
from poda_hf.spans import Span

TokenSpan: TypeAlias = tuple[int, int, str]
"""First token, the token after the last, and the label."""

_OTHER = frozenset({"OTHER", "Other", "other"})
OUTSIDE = _OTHER | {"O", "o", "", "_", "-"}
UNNAMED_LABEL = "ENTITY"

# BILOU and BMES are BIOES under other letters.
_POSITIONS = {"B": "B", "I": "I", "M": "I", "E": "E", "L": "E", "S": "S", "U": "S"}
_PREFIXED = regex.compile(r"(?i:(?P<position>[BIMELSU]))[-_](?P<label>\S.{0,199})")
_SUFFIXED = regex.compile(r"(?P<label>\w.{1,199})[-_](?P<position>[BIES])")
# Hangul is absent: Korean is written with spaces.
UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u3001-\u303f\u30fb\u30fc\uff01-\uff9f]"
)


@lru_cache(maxsize=4096)
def split_tag(tag: str) -> tuple[str, str] | None:
    """A tag's position (B, I, E or S) and label; None where it marks no position, as `O` and `PER` do."""
    if tag in ("B", "I", "E", "S"):
        return tag, UNNAMED_LABEL
    match = _PREFIXED.fullmatch(tag) or _SUFFIXED.fullmatch(tag)
    return (_POSITIONS[match["position"].upper()], match["label"]) if match else None


class Scheme(NamedTuple):
    positions: bool = True
    """Whether tags are like `B-PER`, rather than bare labels like `PER`."""
    outside: frozenset[str] = OUTSIDE


def find_scheme(tags: Iterable[str]) -> Scheme:
    """Among bare labels, `e-mail` is one more; and so is `OTHER`, unless there is no `O`."""
    used = set(tags)
    marked = {tag for tag in used if split_tag(tag)}
    if marked and (
        marked == used - OUTSIDE or any(tag[0].isupper() or tag[:2] in ("b-", "i-") for tag in marked)
    ):
        return Scheme()
    return Scheme(positions=False, outside=OUTSIDE - _OTHER if "O" in used else OUTSIDE)


def tags_to_spans(tags: Sequence[str], scheme: Scheme | None = None) -> list[TokenSpan]:
    """Reads IO, IOB1, IOB2, BIOES and BILOU. As in conlleval, a stray I- opens a mention."""
    positions, outside = scheme or find_scheme(tags)
    spans: list[TokenSpan] = []
    open_label = None
    for index, tag in enumerate(tags):
        if tag in outside:
            open_label = None
            continue
        parts = split_tag(tag) if positions else ("I", tag)
        if parts is None:
            raise PodaError(f"{tag!r} is not a tag like O, B-PER or I-PER")
        position, label = parts
        start = spans.pop()[0] if position in "IE" and label == open_label else index
        spans.append((start, index + 1, label))
        open_label = label if position in "BI" else None
    return spans


def spans_to_tags(spans: Iterable[TokenSpan], length: int) -> list[list[str]]:
    """IOB2 tags, one list for each nesting level, the outermost first. There is always one."""
    levels = [["O"] * length]
    for start, end, label in sorted(spans, key=lambda span: (span[0], -span[1], span[2])):
        # Spans come left to right, so a level that is free at the start is free to the end.
        level = next((level for level in levels if level[start] == "O"), None)
        if level is None:
            levels.append(level := ["O"] * length)
        level[start:end] = [f"B-{label}"] + [f"I-{label}"] * (end - start - 1)
    return levels


def locate_tokens(text: str, tokens: object) -> list[Span] | None:
    """Where each token lies in the text; None unless the tokens and white space make up all of it."""
    if not isinstance(tokens, list | tuple):
        return None
    spans, end = [], 0
    for token in tokens:
        start = text.find(token, end) if isinstance(token, str) else -1
        if start < 0 or text[end:start].strip():
            return None
        end = start + len(token)
        spans.append((start, end))
    return None if text[end:].strip() else spans


def join_tokens(tokens: Sequence[str]) -> tuple[str, list[Span]]:
    """The text of the tokens, and where each lies in it. Chinese, Japanese and Thai take no spaces."""
    gaps = [" "] * len(tokens)
    if not all(map(str.isascii, tokens)):
        edges = [(bool(UNSPACED.match(token)), bool(UNSPACED.match(token[-1:]))) for token in tokens]
        # A number in a Chinese sentence takes no spaces; a Chinese name in an English one does.
        others = sum(token[:1].isalpha() and not any(edge) for token, edge in zip(tokens, edges, strict=True))
        joins = any if sum(map(any, edges)) > others else all
        gaps[1:] = ["" if joins((left[1], right[0])) else " " for left, right in pairwise(edges)]
    pieces, spans, end = [], [], 0
    for gap, token in zip(gaps, tokens, strict=True):
        piece = gap + token if end and token else token
        end += len(piece)
        pieces.append(piece)
        spans.append((end - len(token), end))
    return "".join(pieces), spans
