"""What the demo does: predict once, then show and export the result at any threshold."""

import io
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from poda_hf.errors import PodaError
from poda_hf.extraction.base import Extractor
from poda_hf.readers import read_records
from poda_hf.readers.writing import write_records
from poda_hf.reports.markup import marked
from poda_hf.scoring import above
from poda_hf.spans import Record, excerpt

# The page is drawn anew at each move of the threshold, so it shows only the start of a large file.
SHOWN_TEXTS = 200
SHOWN_CHARACTERS = 30_000


@dataclass
class Finder:
    extractor: Extractor
    format: str | None = None
    encoding: str | None = None

    def read_text(self, text: str) -> list[Record]:
        texts = [text] if self.format == "document" else text.split("\n")
        return [{"text": line} for line in texts if line.strip()]

    def read_file(self, path: str | Path) -> list[Record]:
        try:
            return list(read_records(path, format=self.format, encoding=self.encoding, labelled=False))
        except PodaError as error:  # The visitor knows the file's name, and not where its copy lies.
            raise PodaError(str(error).replace(f"{Path(path).parent}{os.sep}", "")) from error

    def find(self, records: Sequence[Record], progress: Callable[[float], object] = float) -> list[Record]:
        """Keeps every entity, whatever its score. `progress` hears the share that is done."""
        done = 0.0

        def advance(texts: float) -> None:
            nonlocal done
            done += texts
            progress(done / len(records))

        rows = self.extractor.extract([record["text"] for record in records], threshold=0, progress=advance)
        return [
            record | {"entities": [one | {"text": record["text"][one["start"] : one["end"]]} for one in row]}
            for record, row in zip(records, rows, strict=True)
        ]

    def as_html(self, found: Sequence[Record], threshold: float) -> str:
        if not found:
            return '<p class="note">Paste some text or drop a file, and its entities will appear here.</p>'
        kept = _at(threshold, found)
        labels = list(self.extractor.config.labels)
        counts = Counter(entity["label"] for record in kept for entity in record["entities"])
        summary = " · ".join(
            [f"Entities: {counts.total():,}", *(f"{name} {counts[name]:,}" for name in labels)]
        )
        parts = [Markup('<p class="note">{}</p>').format(summary)]
        room = SHOWN_CHARACTERS
        for number, record in enumerate(kept):
            if number < SHOWN_TEXTS and room > 0:
                shown = excerpt(record, 0, room)
                text = marked(shown["text"], shown["entities"], labels)
                parts.append(Markup('<p class="text" dir="auto">{}</p>').format(text))
            room -= len(record["text"])
        if len(kept) > SHOWN_TEXTS or room < 0:
            parts.insert(1, Markup('<p class="note">Only the start is shown. The download has it all.</p>'))
        return "".join(parts)


def as_json_lines(found: Sequence[Record], threshold: float) -> str:
    """As `poda predict` writes them."""
    write_records(_at(threshold, found), stream := io.StringIO())
    return stream.getvalue()


def _at(threshold: float, found: Sequence[Record]) -> list[Record]:
    return [record | {"entities": above(threshold, record["entities"])} for record in found]
