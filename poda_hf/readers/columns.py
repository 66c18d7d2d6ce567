"""CoNLL-style files: one token a line with its tags, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice

from poda_hf.errors import PodaError
from poda_hf.readers.source import Source
from poda_hf.readers.table_layout import (
    TAG_NAME,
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
from poda_hf.tags import split_tag

_ID = re.compile(r"#\s*(?:sent_id\s*=|id\s*=|id\s)\s*(\S+)")
_NEW_DOCUMENT = re.compile(r"-DOCSTART-|#\s*newdoc\b")
_SETTING = re.compile(r"# ?\w[\w. ]* = ")
_DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)")
_RANGE = re.compile(r"\d+[-.]\d+")


def matches(source: Source) -> bool:
    if any(_DECLARATION.match(line) for line in source.head):
        return True
    rows = _token_rows(source.head)
    regular = usual_rows(rows)
    if not regular or len(regular[0]) < 2 or len(regular) < 0.5 * len(rows):
        return False
    columns = [[row[column] for row in regular] for column in find_tag_columns(regular)]
    return any(_convinces(tags, len(rows), source.labelled) for tags in columns)


def _convinces(tags: list[str], lines: int, labelled: bool) -> bool:
    """Lines of prose can end in "B-52" or "type O", so where prose is allowed, it takes more."""
    outside = sum(tag in ("O", "o", "OTHER") for tag in tags)
    marked = [parts for tag in tags if len(tag) > 1 and (parts := split_tag(tag))]
    if labelled:
        return outside + len(marked) >= 0.1 * lines
    if outside + len(marked) >= 0.75 * lines and lines > 1:
        return outside > 0 or {"B", "I"} <= {position for position, _ in marked}
    return outside >= max(3, 0.5 * lines)


def read(source: Source) -> Iterator[Record]:
    sample = usual_rows(_token_rows(source.head))
    if not sample:
        return
    width, guessed = len(sample[0]), find_tag_columns(sample)
    sentences = _split_sentences(source, width, guessed)
    rows = [row for sentence in sentences for row in sentence.rows]
    if rows and named(rows[0], TOKEN_NAME) and named(rows[0], TAG_NAME) and not any(map(is_tag, rows[0])):
        del rows[0], sentences[0].rows[0], sentences[0].numbers[0]  # A header.
        sentences = [sentence for sentence in sentences if sentence.rows]
    if not rows:
        return
    token_column, tag_columns = _declared_columns(source, width) or _guessed_columns(rows, source)
    if len(sentences) == 1 and (sentence_columns := find_sentence_column(rows, tag_columns)):
        token_column = find_token_column(rows, [*tag_columns, *sentence_columns])
        sentences = split_by_column(sentences, sentence_columns, source)
    elif token_column and all(row[0][:1].isdigit() for row in rows):
        _drop_ranges(sentences)
    tags = ", ".join(str(column + 1) for column in tag_columns) or "none"
    source.announce(f"columns (tokens in {token_column + 1}, tags in {tags})")
    yield from read_sentences(sentences, token_column, tag_columns, source)


def _cells(line: str) -> list[str]:
    """Between tabs a token may hold spaces. A no-break space never parts two cells."""
    if "\t" in line:
        first, *rest = line.rstrip("\t ").split("\t")
        return [first.strip(" "), *filter(None, map(str.strip, rest))]
    return list(filter(None, line.split(" ")))


def _token_rows(lines: Iterable[str]) -> list[list[str]]:
    rows = [_cells(line) for line in lines if not _SETTING.match(line)]
    return [
        row
        for row in rows
        if not row[0].startswith("-DOCSTART-") and (not row[0].startswith("#") or any(map(is_tag, row)))
    ]


def _split_sentences(source: Source, width: int, tag_columns: list[int]) -> list[Sentence]:
    sentences = [sentence := Sentence()]
    lines = source.numbered_lines()
    if _has_title(source):
        source.notes["titles skipped"] += 1
        next(lines)
    document_starts = {0}
    for number, line in lines:
        if starts_document := _NEW_DOCUMENT.match(line) or line.endswith("-DOCSTART-"):
            document_starts.add(len(sentences) - (not sentence.rows))
        if starts_document or not line.strip():
            if sentence.rows:
                sentences.append(sentence := Sentence())
            continue
        row = _cells(line)
        if line[0] == "#" and _is_comment(line, row, width, tag_columns, inside=bool(sentence.rows)):
            if match := _ID.match(line):
                if sentence.rows:
                    sentences.append(sentence := Sentence())
                sentence.fields["id"] = match[1]
            continue
        if len(row) == width - 1 and line[0] == " " and is_tag(row[-1]):
            row.insert(0, "")  # The token is a space.
        if len(row) != width:
            if source.labelled:
                raise PodaError(
                    f"{source.line(number)}: expected {width} columns as on the other lines, found {len(row)}"
                )
            row = (row + [""] * width)[:width]
        sentence.rows.append(row)
        sentence.numbers.append(number)
    sentences = [sentence for sentence in sentences if sentence.rows]
    _number_documents(sentences, document_starts)
    return sentences


def _number_documents(sentences: list[Sentence], starts: set[int]) -> None:
    """One marker at the top says nothing: Label Studio writes it whatever the file holds."""
    numbers = list(accumulate(int(place in starts) for place in range(len(sentences))))
    if numbers and numbers[-1] > 1:
        for sentence, number in zip(sentences, numbers, strict=True):
            sentence.fields["doc_id"] = number


def _has_title(source: Source) -> bool:
    """Words with no tag on the first line, a blank line under them, and B- or I- tags further down."""
    title, below, *_ = [*islice(source.lines(), 2), "", ""]
    words = title.split()
    if len(words) < 2 or below.strip() or title.startswith("#") or any(map(is_tag, words)):
        return False
    return any(cell[:2] in ("B-", "I-") for row in _token_rows(source.head) for cell in row)


def _is_comment(line: str, row: list[str], width: int, tag_columns: list[int], *, inside: bool) -> bool:
    """Tweets have tokens that start with `#`, so a comment is a line that cannot be a token's."""
    if _SETTING.match(line) or (_ID.match(line) and not is_tag(row[-1])):
        return True
    if len(row) == width and all(is_tag(row[column]) for column in tag_columns):
        return False
    if line.startswith("# ") and "\t" not in line:
        return True
    return len(row) != width and not inside


def _declared_columns(source: Source, width: int) -> tuple[int, list[int]] | None:
    """CoNLL-U Plus names its columns."""
    declared = next(filter(None, map(_DECLARATION.match, source.head)), None)
    names = declared[1].upper().split() if declared else []
    tags = [index for index, name in enumerate(names) if re.search(r"(^|[:_])(NER?|NAMEDENTITY)\d*$", name)]
    return (names.index("FORM"), tags) if len(names) == width and "FORM" in names and tags else None


def _guessed_columns(rows: list[list[str]], source: Source) -> tuple[int, list[int]]:
    width = len(rows[0])
    tag_columns = find_tag_columns(rows) if width > 1 else []
    if not tag_columns and width == 2:
        tag_columns = [1]
    if not tag_columns and source.labelled:
        raise PodaError(f"{source.name}: no column holds tags like O, B-PER or I-PER")
    return find_token_column(rows, tag_columns), tag_columns


def _drop_ranges(sentences: list[Sentence]) -> None:
    """CoNLL-U lists "du" as 3-4 and then "de" and "le" as 3 and 4; the parts carry the tags."""
    for sentence in sentences:
        if sentence.rows[0][0] in ("1", "1-2", "1-3") and any(row[0].isdigit() for row in sentence.rows):
            kept = [index for index, row in enumerate(sentence.rows) if not _RANGE.fullmatch(row[0])]
            sentence.rows = [sentence.rows[index] for index in kept]
            sentence.numbers = [sentence.numbers[index] for index in kept]
