"""JSON lines, one JSON array, or indented objects one after another."""

import json
import re
from collections.abc import Iterator
from typing import Any

from poda_hf.errors import PodaError
from poda_hf.readers.reading import located
from poda_hf.readers.rows import is_offsets_pair, read_row, wrapped_rows
from poda_hf.readers.source import Source
from poda_hf.spans import Record

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
# A bracket alone proves nothing: prose opens with "[Music]" or "{name}".
_OPENING = re.compile(rf"[\s\[]*+(?:{_STRING}\s*,\s*)?\{{\s*{_STRING}\s*:")
_STRINGS = re.compile(rf"\s*\[\s*(?:{_STRING}\s*,\s*)*+(?:{_STRING}\s*\]\s*)?")
_GAP = re.compile(r"[\s,]*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_DECODER = json.JSONDecoder(strict=False)  # People paste tabs into strings.


def matches(source: Source) -> bool:
    head = "\n".join(source.head)
    if source.path.suffix.lower() in (".json", ".jsonl", ".ndjson") and any(
        line.lstrip().startswith(("{", "[")) for line in source.head
    ):
        return True
    if not _OPENING.match(head):
        return '"' in head and bool(_STRINGS.fullmatch(head))
    first = next(source.filled_lines())
    end = _end_of_first_value(first)
    return end is None or not first[end:].strip()[:1].isalpha()  # Prose may quote JSON.


def read(source: Source) -> Iterator[Record]:
    one_a_line = _end_of_first_value(next(source.filled_lines(), "")) is not None
    for number, text in source.numbered_lines() if one_a_line else [(1, source.text())]:
        for where, value in _values(text, number, source):
            yield from read_row(value, where, source)


def _end_of_first_value(line: str) -> int | None:
    try:
        return _DECODER.raw_decode(line, len(line) - len(line.lstrip()))[1]
    except (ValueError, RecursionError):
        return None


def _values(text: str, number: int, source: Source) -> Iterator[tuple[str, Any]]:
    """Each row in the text, which begins at line `number`, with its place."""
    counted = 0
    position = _skip_gap(text, 0)
    while position < len(text):
        number += text.count("\n", counted, position)
        counted = position
        with located(source.line(number)):
            value, end = _decode(text, position)
        if isinstance(value, list) and not is_offsets_pair(value):
            for index, item in enumerate(value, 1):
                start = _skip_gap(text, position + 1 if index == 1 else position)
                number += text.count("\n", counted, start)
                counted, position = start, _DECODER.raw_decode(text, start)[1]
                yield f"{source.line(number)}, item {index}", item
        elif rows := wrapped_rows(value):
            yield from ((f"{source.line(number)}, item {index}", row) for index, row in enumerate(rows, 1))
        else:
            yield source.line(number), value
        position = _skip_gap(text, end)


def _skip_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _decode(text: str, position: int) -> tuple[Any, int]:
    try:
        value, end = _DECODER.raw_decode(text, position)
        if _SURROGATE.search(text, position, end):
            json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}" if "\n" in text else f"column {error.colno}"
        raise PodaError(f"broken or cut-off JSON ({error.msg.removesuffix(' at')} at {place})") from None
    except UnicodeEncodeError:
        raise PodaError("a string holds half of an emoji (an unpaired \\ud800-\\udfff escape)") from None
    except (ValueError, RecursionError):
        raise PodaError("this JSON is nested too deeply, or holds a number too long to read") from None
    return value, end
