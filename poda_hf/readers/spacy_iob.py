"""spaCy's sentence a line: `Ida|NNP|B-PER left|VBD|O`, with or without the POS tags."""

from collections.abc import Iterator

from poda_hf.errors import PodaError
from poda_hf.readers.source import Source
from poda_hf.readers.table_layout import is_tag
from poda_hf.readers.token_table import Sentence, read_sentences
from poda_hf.spans import Record


def matches(source: Source) -> bool:
    items = [item for line in source.head for item in line.split()]
    tagged = sum("|" in item[1:] and is_tag(item.rpartition("|")[2]) for item in items)
    return len(items) > len(source.head) and tagged >= 0.8 * len(items)


def read(source: Source) -> Iterator[Record]:
    source.announce("spaCy's token|tag lines")
    lines = [(number, line.split()) for number, line in source.numbered_lines() if line.strip()]
    # A token may itself hold bars, so the other parts are counted from the right.
    bars = 2 if all(item.count("|") >= 2 for _, items in lines[:1] for item in items) else 1
    sentences = []
    for number, items in lines:
        rows = [item.rsplit("|", bars) for item in items]
        for item, row in zip(items, rows, strict=True):
            if len(row) <= bars and source.labelled:
                raise PodaError(f"{source.line(number)}: {item!r} is not like Ida|{'NNP|' * (bars - 1)}B-PER")
        sentences.append(Sentence(rows, [number] * len(rows)))
    yield from read_sentences(sentences, 0, [bars], source)
