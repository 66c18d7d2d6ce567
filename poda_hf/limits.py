"""The sizes past which input is refused. They lie far above real use; what exceeds them is usually a mistake."""

import re
from collections.abc import Sequence

from poda_hf.errors import PodaError
from poda_hf.spans import Entity, depth_of

MAX_CHARACTERS = 20_000_000
MAX_DEPTH = 32
MAX_TYPES = 1_000

_SURROGATE = re.compile(r"[\ud800-\udfff]")


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise PodaError(f"a text may have at most {MAX_CHARACTERS:,} characters; split this one into several")


def check_text(text: str) -> None:
    check_length(len(text))
    if not text.isascii() and (half := _SURROGATE.search(text)):
        raise PodaError(f"a text holds half of an emoji (an unpaired surrogate) at offset {half.start()}")


def check_depth(entities: Sequence[Entity]) -> None:
    if len(entities) > MAX_DEPTH and (depth := depth_of(entities)) > MAX_DEPTH:
        raise PodaError(
            f"{depth:,} entities overlap in one place, and they may nest at most {MAX_DEPTH} deep"
        )


def check_types(types: int) -> None:
    if types > MAX_TYPES:
        raise PodaError(
            f"there may be at most {MAX_TYPES:,} types of entity; do the labels hold ids or mentions?"
        )
