"""A text with its entities marked, for a terminal."""

from collections import defaultdict
from collections.abc import Sequence

from rich.text import Text

from poda_hf.spans import Record, in_reading_order

_COLOURS = ("cyan", "magenta", "green", "yellow", "blue", "red")


def highlighted(record: Record, labels: Sequence[str]) -> Text:
    """`[Ida PER] left [Leeds LOC]`: brackets as well as colour, so that it also reads in a log."""
    marks: dict[int, list[tuple[str, str]]] = defaultdict(list)
    text = Text()
    for entity in in_reading_order(record["entities"]):
        style = f"bold {_COLOURS[labels.index(entity['label']) % len(_COLOURS)]}"
        marks[entity["start"]].append(("[", style))
        marks[entity["end"]].insert(0, (f" {entity['label']}]", style))
    position, open_styles = 0, [""]
    for offset in sorted(marks):
        text.append(record["text"][position:offset], open_styles[-1])
        for mark, style in marks[offset]:
            text.append(mark, style)
            open_styles = [*open_styles, style] if mark == "[" else open_styles[:-1]
        position = offset
    return text.append(record["text"][position:])
