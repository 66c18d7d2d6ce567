"""Text without labels: one text a line, or the whole file as one."""

from collections.abc import Iterator

from poda_hf.errors import PodaError
from poda_hf.limits import MAX_CHARACTERS, check_length
from poda_hf.readers.reading import located
from poda_hf.readers.source import Source
from poda_hf.spans import Record


def read(source: Source) -> Iterator[Record]:
    if source.labelled:
        found = "is empty" if not source.head else "looks like plain text, with no labels"
        raise PodaError(
            f"{source.name} {found}. A labelled file has a token and a tag on each line, or JSON lines like "
            '{"text": "Ida left", "entities": [{"start": 0, "end": 3, "label": "PER"}]}'
        )
    if source.format is None and source.path.suffix.lower() in (".csv", ".tsv") and _has_columns(source):
        raise PodaError(
            f"{source.name} has no column named 'text'; rename one, or pass --format text for whole lines"
        )
    if source.format == "document":
        source.announce("one document")
        yield {"text": "".join(_within_the_limit(source))}
    else:
        source.announce("plain text, one text a line")
        yield from ({"text": line} for _, line in source.numbered_lines())


def _within_the_limit(source: Source) -> Iterator[str]:
    """A corpus that is mistaken for one document is refused before it fills the memory."""
    characters = 0
    for line in source.lines():
        characters += len(line)
        if characters > MAX_CHARACTERS:
            with located(source.name):
                check_length(characters)
        yield line


def _has_columns(source: Source) -> bool:
    return bool(source.head) and any(all(mark in line for line in source.head[:2]) for mark in ",;\t")
