"""A text with its entities marked, for a browser. `Markup.format` escapes all that it is given."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from markupsafe import Markup, escape

from poda_hf.scoring import pieces_of
from poda_hf.spans import Entity, in_reading_order

STYLESHEET = Path(__file__).with_name("markup.css")

_GOLDEN_ANGLE = 137.5  # Keeps any number of hues apart.


def marked(text: str, entities: Iterable[Entity], labels: Sequence[str]) -> Markup:
    """Entities within others are marks within marks. One that crosses another's end is drawn in two parts."""
    pieces = in_reading_order(
        {**entity, "start": start, "end": end} for entity in entities for start, end in pieces_of(entity)
    )
    starting = defaultdict(list)
    for piece in pieces:
        starting[piece["start"]].append(piece)
    parts: list[str] = []
    inside: list[Entity] = []
    position = 0
    for offset in sorted(starting.keys() | {piece["end"] for piece in pieces}):
        parts.append(escape(text[position:offset]))
        position, cut = offset, list[Entity]()
        while any(piece["end"] == offset for piece in inside):
            if (piece := inside.pop())["end"] == offset:
                parts.append(_tag(piece))
            else:
                cut.insert(0, piece)
            parts.append("</mark>")
        for piece in sorted(cut + starting[offset], key=lambda piece: -piece["end"]):
            parts.append(_opening(piece["label"], labels))
            inside.append(piece)
    return Markup("".join(parts)) + text[position:]


def _opening(label: str, labels: Sequence[str]) -> Markup:
    hue = round(210 + _GOLDEN_ANGLE * labels.index(label)) % 360
    return Markup('<mark class="entity" style="--hue:{}">').format(hue)


def _tag(entity: Entity) -> Markup:
    """The style sheet draws these attributes, so that selecting and searching see only the user's text."""
    score = f"{entity['score']:.2f}" if "score" in entity else ""
    return Markup('<span data-label="{}" data-score="{}"></span>').format(entity["label"], score)
