"""Records from rows of one token each, whatever file they came from."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from poda_hf.errors import PodaError
from poda_hf.readers.reading import Reading
from poda_hf.readers.table_layout import sentence_number
from poda_hf.readers.tokens import as_entities, token_record
from poda_hf.spans import Record
from poda_hf.tags import TokenSpan, find_scheme, split_tag, tags_to_spans

# Where each document numbers its sentences anew, 1, 2, 1 and 2, 1, 2 are no slips.
_EARLY_NUMBER = re.compile(r"\D*0*[012](?:\.0)?")


@dataclass
class Sentence:
    rows: list[list[str]] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    """The line of each row."""
    fields: dict[str, Any] = field(default_factory=dict)


def split_by_column(blocks: Sequence[Sentence], columns: Sequence[int], reading: Reading) -> list[Sentence]:
    """A sentence starts where its number changes. A blank cell continues the one above."""
    sentences: list[Sentence] = []
    earlier = current = [""] * len(columns)
    for block in blocks:
        for row, number in zip(block.rows, block.numbers, strict=True):
            cells = (sentence_number(row[column]) for column in columns)
            key = [cell or above for cell, above in zip(cells, current, strict=True)]
            if key != current or not sentences:
                if sentences and len(sentences[-1].rows) == 1:
                    _check_lone_row(earlier, current, key, reading.line(sentences[-1].numbers[0]))
                sentences.append(Sentence())
                earlier, current = current, key
            sentences[-1].rows.append(row)
            sentences[-1].numbers.append(number)
    return sentences


def _check_lone_row(above: list[str], own: list[str], below: list[str], place: str) -> None:
    """From the numbers around it: is this a sentence of one token, or a slip that cuts one?"""
    if not any(own):
        raise PodaError(f"{place}: the first row has no sentence number")
    if above == below and not all(map(_EARLY_NUMBER.fullmatch, own + below)):
        raise PodaError(
            f"{place}: this row is of sentence {' '.join(own)!r}, but those around it of {' '.join(below)!r}"
        )


def read_sentences(
    sentences: Sequence[Sentence], token_column: int, tag_columns: Sequence[int], reading: Reading
) -> Iterator[Record]:
    levels = {column: _read_level(sentences, column, reading) for column in tag_columns if reading.labelled}
    _check_levels_differ(levels, reading)
    for index, sentence in enumerate(sentences):
        tokens = [row[token_column] for row in sentence.rows]
        spans = [span for level in levels.values() for span in level[index]]
        if not any(tokens) and not spans:
            reading.notes["sentences without a token, skipped"] += 1
            continue
        yield token_record(tokens, as_entities(spans), reading, sentence.fields)


def _read_level(sentences: Sequence[Sentence], column: int, reading: Reading) -> list[list[TokenSpan]]:
    """Each sentence's spans. The column is judged whole, so that a typo is not taken for a type."""
    tags = [[row[column] for row in sentence.rows] for sentence in sentences]
    counts = Counter(tag for sentence in tags for tag in sentence)
    scheme = find_scheme(counts)
    labels = counts.keys() - scheme.outside
    if scheme.positions:
        wrong = {tag for tag in labels if not split_tag(tag)}
    else:  # With nothing outside an entity, these are classes or parts of speech.
        wrong = {tag for tag in labels if tag.isdecimal()} if labels != counts.keys() else labels
    # A label may hold a space, but "B-PER O" is a whole sentence's tags in one cell.
    wrong |= {tag for tag in labels if any(re.fullmatch("O|[BI]-.+", word) for word in tag.split()[1:])}
    if "O" in counts or "o" in counts:
        wrong |= counts.keys() & {""}  # Beside O, a blank is a token that nobody labelled.
    else:
        reading.notes["blank tags read as O"] += counts[""]
    for sentence in sentences if wrong else ():
        for number, row in zip(sentence.numbers, sentence.rows, strict=True):
            if row[column] in wrong:
                cause = f"{row[column]!r} is not a tag" if row[column] else "this token has no tag"
                raise PodaError(f"{reading.line(number)}: {cause} like O, B-PER or I-PER")
    spans = [tags_to_spans(one, scheme) for one in tags]
    openings = Counter(
        one[start][:2].upper() for one, found in zip(tags, spans, strict=True) for start, _, _ in found
    )
    if (
        scheme.positions and openings["I-"] <= openings["B-"]
    ):  # Otherwise this is IO or IOB1, where it is the rule.
        reading.notes["mentions that open with I- instead of B-"] += openings["I-"]
    return spans


def _check_levels_differ(levels: dict[int, list[list[TokenSpan]]], reading: Reading) -> None:
    """Gold and predicted tags side by side look like two nesting levels, but mostly agree."""
    seen: set[tuple[int, TokenSpan]] = set()
    for column, level in levels.items():
        spans = {(index, span) for index, sentence in enumerate(level) for span in sentence}
        if len(spans & seen) > len(seen) / 4 and spans != seen:
            raise PodaError(
                f"{reading.name}: column {column + 1} repeats many entities of the tags before it, as "
                "predictions beside gold tags do; keep one of the two columns"
            )
        seen |= spans
