"""Tables of one token a row: which column is which, and the records that the rows make."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from poda_hf.errors import PodaError
from poda_hf.readers.reading import Reading
from poda_hf.readers.tokens import as_entities, token_record
from poda_hf.spans import Record
from poda_hf.tags import OUTSIDE, marks_positions, split_tag, tags_to_spans

_PHRASES = {"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP", "NC", "VC", "PC"}
_NUMBER = re.compile(r"\d+(?:[-.]\d+)?")


@dataclass
class Sentence:
    rows: list[list[str]] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    """The line of each row."""
    fields: dict[str, Any] = field(default_factory=dict)


def is_tag(cell: str) -> bool:
    return cell in ("O", "o") or split_tag(cell) is not None


def find_tag_columns(rows: Sequence[Sequence[str]]) -> list[int]:
    """The columns of entity tags, one for each nesting level. The rows are of one width."""
    columns = [Counter(column) for column in zip(*rows, strict=True)]
    shares = [sum(count for cell, count in column.items() if is_tag(cell)) / len(rows) for column in columns]
    tagged = [index for index, share in enumerate(shares) if share >= 0.8]
    if len(tagged) == len(columns):  # The tokens themselves look like tags, as in "I O".
        tagged = tagged[1:]
    if entity_columns := [index for index in tagged if not _holds_phrases(columns[index])]:
        return entity_columns
    # Bare labels, or tags on the entities alone: the column is known by what lies outside them.
    likeness = {
        index: shares[index] + (column["OTHER"] + column["Other"] + column["other"]) / len(rows)
        for index, column in enumerate(columns)
        if index not in tagged
    }
    best = max(likeness, key=lambda index: (likeness[index], index), default=None)
    return [best] if best is not None and likeness[best] >= 0.2 else tagged


def _holds_phrases(column: Iterable[str]) -> bool:
    """CoNLL-2003's third column is tagged too, with phrase types."""
    labels = {parts[1] for cell in column if (parts := split_tag(cell))}
    return bool(labels) and labels <= _PHRASES


def find_token_column(rows: Sequence[Sequence[str]], tag_columns: Sequence[int]) -> int:
    """The first column that holds neither tags, nor row numbers or offsets, nor placeholders."""
    others = [index for index in range(len(rows[0])) if index not in tag_columns]
    for index in others:
        if not all(_NUMBER.fullmatch(row[index]) for row in rows):
            return others[0] if all(row[index] in ("_", "-") for row in rows) else index
    return others[0]


def read_sentences(
    sentences: Sequence[Sentence], token_column: int, tag_columns: Sequence[int], reading: Reading
) -> Iterator[Record]:
    schemes = {
        column: _check_tags(sentences, column, reading)
        for column in (tag_columns if reading.labelled else ())
    }
    for sentence in sentences:
        spans = [
            span
            for column, positions in schemes.items()
            for span in tags_to_spans([row[column] for row in sentence.rows], positions=positions)
        ]
        tokens = [row[token_column] for row in sentence.rows]
        yield token_record(tokens, as_entities(spans), reading, sentence.fields)


def _check_tags(sentences: Sequence[Sentence], column: int, reading: Reading) -> bool:
    """Whether the column's tags mark positions. It is judged whole, so that a typo is not taken for a type."""
    tags = Counter(row[column] for sentence in sentences for row in sentence.rows)
    positions = marks_positions(tags)
    wrong = {tag for tag in tags.keys() - OUTSIDE if (not split_tag(tag) if positions else tag.isdecimal())}
    if "O" in tags or "o" in tags:
        # Beside O, a blank is a row that nobody labelled, and OTHER is no longer the outside.
        wrong |= tags.keys() & {""}
        if not positions:
            reading.notes["tokens tagged OTHER, read as outside any entity"] += sum(
                count for tag, count in tags.items() if tag.lower() == "other"
            )
    for sentence in sentences if wrong else ():
        for number, row in zip(sentence.numbers, sentence.rows, strict=True):
            if row[column] in wrong:
                cause = f"{row[column]!r} is not a tag" if row[column] else "this token has no tag"
                raise PodaError(f"{reading.line(number)}: {cause} like O, B-PER or I-PER")
    return positions
