"""CSV and TSV as spreadsheets save them: one token a row, or one text a row."""

import ast
import csv
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from poda_hf.errors import PodaError
from poda_hf.readers import label_studio
from poda_hf.readers.character_spans import SPAN_KEYS
from poda_hf.readers.reading import shorten
from poda_hf.readers.rows import read_row
from poda_hf.readers.source import Source
from poda_hf.readers.table_layout import (
    POS_NAME,
    SENTENCE_NAME,
    TAG_NAME,
    TEXT_NAME,
    TOKEN_NAME,
    find_sentence_column,
    find_tag_columns,
    find_token_column,
    is_tag,
    named,
    usual_rows,
)
from poda_hf.readers.token_table import Sentence, read_sentences, split_by_column
from poda_hf.spans import Record
from poda_hf.tags import OUTSIDE

_DELIMITERS = ",;\t|"
_TITLE_ROWS = 20
_SPANS = re.compile(r"""\s*\[\{.*["']start["']""")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


@dataclass
class _Table:
    delimiter: str
    header: list[str]
    """Empty where the table has none."""
    header_line: int = 0
    padded: bool = False
    """Whether a space follows each separator. Otherwise a text's first space counts in its offsets."""


def matches(source: Source) -> bool:
    return _find_table(source) is not None


def read(source: Source) -> Iterator[Record]:
    table = _find_table(source)
    if table is None:
        raise PodaError(f"{source.name}: found no header row that names a 'text', or a 'word' and a 'tag'")
    csv.field_size_limit(2**31 - 1)  # A cell may hold a whole document.
    sample = [row for _, row in islice(_body(source, table, strict=False), 200) if any(row)]
    if _holds_texts(table.header, sample):
        yield from _read_texts(source, table, sample)
    else:
        yield from _read_tokens(source, table)


def _find_table(source: Source) -> _Table | None:
    top = list(islice(((n, line) for n, line in source.numbered_lines() if line.strip()), _TITLE_ROWS))
    named_as_table = source.path.suffix.lower() in (".csv", ".tsv") or source.format is not None
    for index, (number, line) in enumerate(top):
        for delimiter in _DELIMITERS:
            header = [cell.strip() for cell in _split(line, delimiter)]
            if _is_header(header, sure=named_as_table) and (
                named_as_table or _are_as_wide([line for _, line in top[index + 1 :]], delimiter, len(header))
            ):
                return _Table(delimiter, header, number, padded=f"{delimiter} " in line)
    # Names in another language, or none: the tags give the table away. Unquoted tabs are a column file.
    for delimiter in _DELIMITERS:
        rows = [[cell.strip() for cell in _split(line, delimiter)] for line in source.head]
        rows = [row for row in rows if any(row)]
        usual = usual_rows([row for row in rows if sum(map(bool, row)) > 1])
        if not usual or len(usual[0]) < 2 or len(usual) < 0.75 * len(rows):
            continue
        columns = find_tag_columns(usual)
        if not columns or not any(row[columns[0]] in ("O", "o", "OTHER") for row in usual):
            continue
        has_header = not is_tag(usual[0][columns[0]]) and all(is_tag(row[columns[0]]) for row in usual[1:])
        if has_header and (named_as_table or delimiter != "\t"):
            lines = (n for n, line in top if [cell.strip() for cell in _split(line, delimiter)] == usual[0])
            return _Table(delimiter, usual[0], next(lines, 0))
        quoted = all(line.endswith('"') for line in source.head)
        if (delimiter != "\t" or quoted or source.format) and (source.labelled or len(usual) > 2):
            return _Table(delimiter, [])
    return None


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), [])


def _is_header(cells: list[str], *, sure: bool) -> bool:
    """A file that is not named as a table may be prose that lists "words, tags"."""
    has_text = bool(named(cells, TEXT_NAME))
    has_tags = bool(named(cells, TAG_NAME)) or any(
        cell.lower() in (*SPAN_KEYS, "annotator") for cell in cells
    )
    if any(map(is_tag, cells)):
        return False
    if has_tags and (has_text or named(cells, TOKEN_NAME)):
        return True
    return has_text and (sure or (len(cells) > 1 and bool(named(cells, re.compile("id")))))


def _are_as_wide(lines: list[str], delimiter: str, width: int) -> bool:
    return any(len(_split(line, delimiter)) == width for line in lines)


def _body(source: Source, table: _Table, *, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    """The rows under the header, each with the line that it starts on."""
    lines = islice(source.lines(), table.header_line, None)
    reader = csv.reader(lines, delimiter=table.delimiter, strict=strict, skipinitialspace=table.padded)
    number = table.header_line + 1
    try:
        for row in reader:
            if [cell.strip() for cell in row] != table.header or not row:  # Pasted tables repeat it.
                yield number, row
            number = table.header_line + reader.line_num + 1
    except csv.Error as error:
        raise PodaError(
            f"{source.line(number)}: a quotation mark is misplaced or not closed ({error})"
        ) from None


def _fit(row: list[str], width: int, where: str) -> list[str]:
    if any(cell.strip() for cell in row[width:]):
        raise PodaError(
            f"{where}: found {len(row)} cells for {width} columns; quote a cell that holds the separator"
        )
    return (row + [""] * width)[:width]


def _holds_texts(header: list[str], sample: list[list[str]]) -> bool:
    """A column named `text` holds tokens too, in some tables; then tags stand beside it."""
    if any(cell.lstrip().startswith(("[{", "[[", "[(", "['", '["')) for cell in chain.from_iterable(sample)):
        return bool(header)
    if named(header, TOKEN_NAME) or not named(header, TEXT_NAME):
        return False
    tags = [row[column].strip() for column in named(header, TAG_NAME) for row in sample if column < len(row)]
    return not any(tag in OUTSIDE - {"", "other", "Other"} or (len(tag) > 1 and is_tag(tag)) for tag in tags)


def _read_texts(source: Source, table: _Table, sample: list[list[str]]) -> Iterator[Record]:
    source.announce("a table of one text a row")
    texts = named(table.header, TEXT_NAME)
    names = list(map(label_studio.own_spelling, table.header))
    of_spans = {
        name for row in sample for name, cell in zip(names, row, strict=False) if _SPANS.match(cell)
    } - {names[column] for column in texts}
    for number, row in _body(source, table):
        if not any(cell.strip() for cell in row):
            continue
        where = source.line(number)
        if source.labelled and texts and not "".join(row[texts[0] : texts[0] + 1]).strip():
            source.notes["rows without a text, skipped"] += 1
            continue
        cells = enumerate(zip(names, _fit(row, len(table.header), where), strict=True))
        fields = {
            name: cell if index in texts else _parse_cell(cell) for index, (name, cell) in cells if name
        }
        broken = [
            name
            for name, cell in fields.items()
            if isinstance(cell, str) and cell.strip() and (name in of_spans or cell.startswith('[{"start"'))
        ]
        if broken and source.labelled:
            raise PodaError(
                f"{where}: the cell under {broken[0]!r} holds broken or cut-off JSON: {shorten(fields[broken[0]])}"
            )
        yield from read_row(fields, where, source)


def _parse_cell(cell: str) -> Any:
    """Lists are JSON in Label Studio's cells and Python in pandas's. `NA` and `007` stay as they are."""
    if cell.lstrip().startswith("["):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return json.loads(json.dumps(parse(cell.strip()), ensure_ascii=False).encode())
    return cell


def _token_rows(source: Source, table: _Table) -> Iterator[tuple[int, list[str]]]:
    if table.delimiter != "\t":
        yield from _body(source, table)
        return
    # Scripts write the token " bare between tabs, and spreadsheets quote it.
    for number, line in islice(source.numbered_lines(), table.header_line, None):
        cells = line.split("\t")
        row = [match[1].replace('""', '"') if (match := _QUOTED.fullmatch(cell)) else cell for cell in cells]
        if row != table.header:
            yield number, row


def _read_tokens(source: Source, table: _Table) -> Iterator[Record]:
    numbered = [(number, [cell.strip(" \t") for cell in row]) for number, row in _token_rows(source, table)]
    width = len(table.header) or len(usual_rows([row for _, row in numbered if any(row)])[0])
    sentences = [Sentence()]
    for number, row in numbered:
        if not any(row) or "-DOCSTART-" in row or (len(row) == 1 and row[0].startswith("# ")):
            sentences.append(Sentence())
        elif any("\n" in cell.strip() for cell in row):
            raise PodaError(
                f"{source.line(number)}: a cell runs over several lines; is a quotation mark bare?"
            )
        else:
            sentences[-1].rows.append(_fit(row, width, source.line(number)))
            sentences[-1].numbers.append(number)
    rows = [row for sentence in sentences for row in sentence.rows]
    if not rows:
        return

    tag_columns = _choose_tags(table.header, rows)
    if source.labelled and not any(row[column] for row in rows for column in tag_columns):
        raise PodaError(f"{source.name}: no column holds tags like O, B-PER or I-PER")
    token_columns = named(table.header, TOKEN_NAME) or named(table.header, re.compile("text"))
    sentence_columns = [
        column for column in named(table.header, SENTENCE_NAME) if column not in token_columns
    ]
    sentence_columns = sentence_columns or find_sentence_column(rows, [*token_columns, *tag_columns])
    token_column = (
        token_columns[0] if token_columns else find_token_column(rows, [*tag_columns, *sentence_columns])
    )
    of_other_things = (*tag_columns, *sentence_columns, *named(table.header, POS_NAME))
    if token_column in of_other_things or not any(row[token_column] for row in rows):
        raise PodaError(f"{source.name}: no column holds the tokens; name one 'word' or 'token'")
    if sentence_columns:
        sentences = split_by_column(sentences, sentence_columns, source)
    source.announce("a table of one token a row")
    yield from read_sentences([one for one in sentences if one.rows], token_column, tag_columns, source)


def _choose_tags(header: list[str], rows: list[list[str]]) -> list[int]:
    """By content first: under `Tag`, beside `NER`, stand parts of speech."""
    by_name = named(header, TAG_NAME)
    by_content = [column for column in find_tag_columns(rows) if column not in named(header, TOKEN_NAME)]
    return [column for column in by_content if column in by_name] or by_name[-1:] or by_content
