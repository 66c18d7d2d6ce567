"""Which column of a table holds the tokens, which the tags, and which the sentence's number."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from poda_hf.tags import OUTSIDE, split_tag

# Matched against a header's cell in lower case, without spaces and punctuation.
TOKEN_NAME = re.compile(r"(token|word|form|orth)s?(text)?")
TEXT_NAME = re.compile(r"text|sentence|content")
TAG_NAME = re.compile(r"((ner?|entity|bio|iob2?|gold)(tag|label|type)?|tag|label)s?\d*")
POS_NAME = re.compile(r"[ux]?pos(tag)?s?")
SENTENCE_NAME = re.compile(r"(sent(ence)?|doc(ument)?)(id|idx|index|no|nr|num|number)?")

_PHRASES = {"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP", "NC", "VC", "PC"}
_NUMBER = re.compile(r"\d+(?:[-.]\d+)?")
_SENTENCE_NUMBER = re.compile(r"(?:\D{0,12}\d+(?:\.0)?)?")
_MISSING = {"na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "_"}

Rows = Sequence[Sequence[str]]


def named(header: Sequence[str], name: re.Pattern[str]) -> list[int]:
    return [index for index, cell in enumerate(header) if name.fullmatch(re.sub(r"[\W_]", "", cell.lower()))]


def is_tag(cell: str) -> bool:
    return cell in ("O", "o") or split_tag(cell) is not None


def usual_rows(rows: list[list[str]]) -> list[list[str]]:
    """The rows of the width that most tagged rows have."""
    widths = Counter(len(row) for row in rows if any(map(is_tag, row))) or Counter(map(len, rows))
    width = max(widths, key=widths.__getitem__, default=0)
    return [row for row in rows if len(row) == width]


def find_tag_columns(rows: Rows) -> list[int]:
    """The columns of entity tags, one for each nesting level. The rows are of one width."""
    columns = [Counter(row[index] for row in rows) for index in range(len(rows[0]))]
    shares = [sum(count for cell, count in column.items() if is_tag(cell)) / len(rows) for column in columns]
    tagged = [index for index, column in enumerate(columns) if shares[index] >= 0.8 or _is_sparse(column)]
    if len(tagged) == len(columns):  # The tokens themselves look like tags, as in "I O".
        tagged = tagged[1:]
    if entity_columns := [index for index in tagged if not _holds_phrases(columns[index])]:
        return entity_columns
    # Bare labels: the column is known by what lies outside the entities.
    likeness = {
        index: shares[index] + (column["OTHER"] + column["Other"] + column["other"]) / len(rows)
        for index, column in enumerate(columns)
        if index not in tagged and (index or not tagged)
    }
    best = max(likeness, key=lambda index: (likeness[index], index), default=None)
    return [best] if best is not None and likeness[best] >= 0.1 else tagged


def _is_sparse(column: Counter[str]) -> bool:
    """Tags on the entities alone, with a blank or a placeholder elsewhere."""
    inside = column.keys() - OUTSIDE
    return bool(inside) and all(len(cell) > 1 and split_tag(cell) for cell in inside)


def _holds_phrases(column: Iterable[str]) -> bool:
    """CoNLL-2003's third column is tagged too, with phrase types."""
    labels = {parts[1] for cell in column if (parts := split_tag(cell))}
    return bool(labels) and labels <= _PHRASES


def find_token_column(rows: Rows, taken: Sequence[int]) -> int:
    """The first free column that holds no numbers, no document's name and no placeholders."""
    free = [index for index in range(len(rows[0])) if index not in taken] or [0]
    for index in free:
        repeats = sum(row[index] == above[index] for above, row in pairwise(rows))
        if repeats <= len(rows) / 2 and not all(_NUMBER.fullmatch(row[index]) for row in rows):
            return free[0] if all(row[index] in ("_", "-") for row in rows) else index
    return free[0]


def sentence_number(cell: str) -> str:
    """R and pandas write a blank as NA or NaN, and an East Asian keyboard may type full-width digits."""
    cell = unicodedata.normalize("NFKC", cell)
    return "" if cell.lower() in _MISSING else cell


def find_sentence_column(rows: Rows, taken: Sequence[int]) -> list[int]:
    """A first column of numbers that repeat or are left blank, as a token's own number never is."""
    if 0 in taken or len(rows[0]) < 3:
        return []
    numbers = [sentence_number(row[0]) for row in rows]
    if not numbers[0] or not all(map(_SENTENCE_NUMBER.fullmatch, numbers)):
        return []
    repeats = sum(number in ("", above) for above, number in pairwise(numbers))
    has_words = any(row[1] not in ("_", "-") for row in rows)
    return [0] if has_words and repeats >= len(rows) / 2 else []
