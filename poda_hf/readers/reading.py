"""What every reader shares: the caller's wishes, the tally of changes, and where a fault lies."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from poda_hf.errors import PodaError

logger = logging.getLogger("poda_hf.readers")


@dataclass
class Reading:
    name: str
    labelled: bool = True
    format: str | None = None
    notes: Counter[str] = field(default_factory=Counter)
    """Whatever was trimmed, skipped or merged, and how often."""
    announced: bool = True
    """False until the format has been said. Rows in memory have none to say."""

    def line(self, number: int) -> str:
        return f"{self.name}, line {number}"

    def announce(self, description: str) -> None:
        if not self.announced:
            self.announced = True
            logger.info("Reading %s as %s", self.name, description)

    def report(self) -> None:
        for note, count in (+self.notes).items():
            logger.warning("%s: %s: %d", self.name, note, count)


@contextmanager
def located(where: str) -> Iterator[None]:
    """Puts the place before the message of any error raised inside."""
    try:
        yield
    except PodaError as error:
        raise PodaError(f"{where}: {error}") from None


def find_key(row: Mapping[str, Any], *names: str, holding: type | tuple[type, ...] = object) -> str | None:
    """The row's key for the first of these names that has such a value, in any letter case."""
    keys = {str(key).strip().lower(): key for key in row}
    for name in names:
        key = name if name in row else keys.get(name)
        if key is not None and row[key] is not None and isinstance(row[key], holding):
            return key
    return None


def objects(row: Mapping[str, Any], key: str) -> list[Mapping[str, Any]]:
    items = row.get(key) or []
    if not isinstance(items, list) or not all(isinstance(item, Mapping) for item in items):
        raise PodaError(f"{key!r} should be a list of objects, found {shorten(items)}")
    return items


def without(row: Mapping[str, Any], *keys: str | None) -> dict[str, Any]:
    return {key: value for key, value in row.items() if key not in keys}


def shorten(value: Any) -> str:
    shown = repr(value)
    return shown if len(shown) <= 80 else f"{shown[:77]}..."
