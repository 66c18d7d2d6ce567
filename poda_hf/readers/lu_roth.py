"""Lu and Roth's nested format: a line of tokens, perhaps one of POS tags, then `1,3 PER|2,3 ORG`."""

import re
from collections.abc import Iterable, Iterator

from poda_hf.errors import PodaError
from poda_hf.readers.reading import located, shorten
from poda_hf.readers.source import Source
from poda_hf.readers.tokens import token_record
from poda_hf.spans import Entity, Record

# ACE files add the head's two offsets.
_MENTION = r"(\d{1,9}),(\d{1,9})(?:,\d+,\d+)?[ \t]+([^\s|]+)"
_MENTIONS = re.compile(rf"{_MENTION}(?:\s*\|\s*{_MENTION})*\|?")


def matches(source: Source) -> bool:
    lines = [line.strip() for line in source.head]
    found = [index for index, line in enumerate(lines) if index and _MENTIONS.fullmatch(line)]
    # "1,500 people" and "1,5 kg" are prose: the offsets must fit, and the types be written as types are.
    fitting = [
        index
        for index in found
        if all(
            entity["start"] < entity["end"] <= len(lines[index - 1].split())
            and (source.labelled or entity["label"][:2].isupper())
            for entity in _parse_mentions(lines[index])
        )
    ]
    return len(fitting) >= max(1, len(found) / 2, len(lines) / 30)


def read(source: Source) -> Iterator[Record]:
    blocks = list(_blocks(source.numbered_lines()))
    has_pos = any(len(block) == 3 and _MENTIONS.fullmatch(block[2][1]) for block in blocks)
    source.announce("Lu and Roth's lines" + " with POS tags" * has_pos)
    for (number, sentence), *rest in blocks:
        tokens = sentence.split()
        if has_pos and rest and not _MENTIONS.fullmatch(rest[0][1]):
            del rest[0]
        entities = []
        for number, line in rest if source.labelled else ():
            if not _MENTIONS.fullmatch(line):
                raise PodaError(
                    f"{source.line(number)}: expected entities like '1,3 PER|2,3 ORG', found {shorten(line)}"
                )
            entities = _parse_mentions(line)
        with located(source.line(number)):
            record = token_record(tokens, entities, source)
        yield record


def _parse_mentions(line: str) -> list[Entity]:
    return [
        Entity(start=int(start), end=int(end), label=label)
        for start, end, label in re.findall(_MENTION, line)
    ]


def _blocks(lines: Iterable[tuple[int, str]]) -> Iterator[list[tuple[int, str]]]:
    """Editors drop the empty line that stands for no entities, so lines are not counted off in threes."""
    block: list[tuple[int, str]] = []
    for number, line in lines:
        if line := line.strip():
            block.append((number, line))
        if block and (not line or (len(block) > 1 and _MENTIONS.fullmatch(line))):
            yield block
            block = []
    if block:
        yield block
