"""brat's standoff: a `.txt` with an `.ann` beside it, or a folder of such pairs."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from poda_hf.errors import PodaError
from poda_hf.readers.entities import clean_entities, find_fault, placed
from poda_hf.readers.reading import shorten
from poda_hf.readers.source import Source
from poda_hf.readers.utf16 import to_code_points
from poda_hf.spans import Entity, Record

_TEXT_BOUND = re.compile(r"T\S*\s+(\S+)\s+(\d{1,9} +\d{1,9}(?:; *\d{1,9} +\d{1,9})*)(?:\s(.*))?")
# Relations, events, attributes, modifiers, normalisations, notes and equivalences.
_OTHER_KINDS = re.compile(r"[REAMN]\d|[#*]")


def matches(source: Source) -> bool:
    suffix = source.path.suffix.lower()
    has_labels = source.labelled and suffix == ".txt" and _beside(source.path, ".ann").is_file()
    return source.path.is_dir() or suffix == ".ann" or has_labels


def read(source: Source) -> Iterator[Record]:
    folder = source.path if source.path.is_dir() else source.path.parent
    files = [source.path]
    if source.path.is_dir():
        files = [
            file
            for file in folder.rglob("*")
            if file.suffix.lower() in (".txt", ".ann")
            and file.is_file()
            and not any(part.startswith(".") for part in file.relative_to(folder).parts)
        ]
        if not any(file.suffix.lower() == ".ann" or not source.labelled for file in files):
            raise PodaError(f"{source.name} is a folder without brat's .txt and .ann files; name a file")
    source.announce("brat's standoff" if source.labelled else "documents, one a .txt file")
    for path in sorted({_beside(file, ".txt") for file in files}):
        if not path.is_file():
            raise PodaError(f"{_beside(path, '.ann')} needs its text, {path.name}, beside it")
        text = replace(source, name=str(path), path=path).text()
        name = path.relative_to(folder).with_suffix("").as_posix()
        if not source.labelled:
            yield {"text": text, "id": name}
            continue
        labels = replace(source, name=str(_beside(path, ".ann")), path=_beside(path, ".ann"))
        # brat makes an empty .ann for every text that it is given.
        if not labels.path.is_file() or not labels.head:
            source.notes["documents not yet annotated (no .ann, or an empty one), skipped"] += 1
            continue
        yield {**_place(text, dict(_read_entities(labels)), labels), "id": name}


def _beside(path: Path, suffix: str) -> Path:
    if path.suffix.lower() == suffix:
        return path
    return path.with_suffix(suffix.upper() if path.suffix.isupper() else suffix)


def _read_entities(labels: Source) -> Iterator[tuple[int, Entity]]:
    for number, line in labels.numbered_lines():
        if match := _TEXT_BOUND.fullmatch(line.strip()):
            offsets = [int(offset) for offset in re.findall(r"\d+", match[2])]
            entity = Entity(start=0, end=0, label=match[1])
            if match[3]:
                entity["text"] = match[3]
            yield number, placed(entity, sorted(zip(offsets[::2], offsets[1::2], strict=True)))
        elif _OTHER_KINDS.match(line.strip()):
            labels.notes["relations, events, attributes and notes ignored"] += 1
        elif line.strip():
            raise PodaError(
                f"{labels.line(number)}: expected a line like 'T1 PER 0 3 Ida', found {shorten(line)}"
            )


def _place(text: str, entities: dict[int, Entity], labels: Source) -> Record:
    """Git and editors change line ends after annotation; the mentions tell which ones the offsets count."""
    unix = text.replace("\r\n", "\n").replace("\r", "\n")
    for candidate in (text, unix, unix.replace("\n", "\r\n"), "\ufeff" + text):
        moved = to_code_points(candidate, list(entities.values()), labels, trusted=True)
        if not any(find_fault(candidate, entity) for entity in moved):
            labels.notes["texts whose line ends or byte order mark were changed to fit their offsets"] += (
                candidate != text
            )
            return {"text": candidate, "entities": clean_entities(candidate, moved, labels)}
    number, fault = next(
        (number, fault) for number, one in entities.items() if (fault := find_fault(text, one))
    )
    raise PodaError(f"{labels.line(number)}: {fault}")
