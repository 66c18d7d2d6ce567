"""Offsets from browser-based tools, which count an emoji as two characters."""

from bisect import bisect_left

import regex

from poda_hf.errors import PodaError
from poda_hf.readers.entities import find_fault, pieces_of, placed, trim
from poda_hf.readers.reading import Reading, shorten
from poda_hf.spans import Entity, Span
from poda_hf.tags import UNSPACED

_ASTRAL = regex.compile(r"[\U00010000-\U0010ffff]")


def to_code_points(text: str, entities: list[Entity], reading: Reading, *, trusted: bool) -> list[Entity]:
    """The entities in code points, whichever unit they came in.

    `trusted` is for formats defined in code points, where only offsets that cannot be right are moved.
    """
    if text.isascii() or not (converted := _from_utf16(text, entities)) or converted == entities:
        return entities
    if reading.format == "doccano" or any(find_fault(text, entity) for entity in converted):
        return entities
    if reading.format != "doccano-utf16" and not any(find_fault(text, entity) for entity in entities):
        given, moved = _mentions(text, entities), _mentions(text, converted)
        if given == moved or any("text" in entity for entity in entities):
            return entities
        advantage = _roughness(text, entities) - _roughness(text, converted)
        if trusted and advantage > 0:
            reading.notes["texts whose offsets look like UTF-16 units, but were read as code points"] += 1
        if trusted or advantage < 0:
            return entities
        if advantage == 0:
            one, other = next(pair for pair in zip(given, moved, strict=True) if pair[0] != pair[1])
            raise PodaError(
                f"an entity is {shorten(text[slice(*one)])} if offsets count code points (--format doccano) "
                f"and {shorten(text[slice(*other)])} if they count UTF-16 units (--format doccano-utf16)"
            )
    reading.notes["texts whose offsets were converted from UTF-16 units"] += 1
    return converted


def _from_utf16(text: str, entities: list[Entity]) -> list[Entity] | None:
    """None where an offset would fall between the halves of a character."""
    second_halves = [match.end() + count for count, match in enumerate(_ASTRAL.finditer(text))]
    offsets = {offset for entity in entities for piece in pieces_of(entity) for offset in piece}
    if not offsets.isdisjoint(second_halves):
        return None
    moved = {offset: offset - bisect_left(second_halves, offset) for offset in offsets}
    return [
        placed(entity, [(moved[start], moved[end]) for start, end in pieces_of(entity)])
        for entity in entities
    ]


def _mentions(text: str, entities: list[Entity]) -> list[Span]:
    return [trim(text, entity["start"], entity["end"]) for entity in entities]


def _roughness(text: str, entities: list[Entity]) -> int:
    """How unlike a person's selections the entities are: they cut words, or take in spaces and stops."""
    roughness = 0
    for entity in entities:
        for inner, outer in ((entity["start"], entity["start"] - 1), (entity["end"] - 1, entity["end"])):
            edge = text[inner] + text[outer : outer + 1] if outer >= 0 else text[inner]
            cuts_word = len(edge) == 2 and edge.isalnum() and not UNSPACED.search(edge)
            roughness += 3 if cuts_word else not text[inner].isalnum()
    return roughness
