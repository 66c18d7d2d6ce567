"""One thing that is wrong with the data, or worth knowing about it."""

from collections.abc import Iterable
from itertools import islice
from typing import Any, TypeAlias, TypedDict

from poda_hf.spans import Entity, Record

_EXAMPLES = 5
_QUOTED_CHARACTERS = 60


class Finding(TypedDict):
    kind: str
    count: int
    message: str
    advice: str
    examples: list[str]


Checked: TypeAlias = tuple[dict[str, Any], list[Finding]]
"""A check's figures, and its findings. Those with a count of 0 are dropped later."""


def finding(kind: str, count: int, message: str, advice: str, examples: Iterable[str] = ()) -> Finding:
    return Finding(
        kind=kind, count=count, message=message, advice=advice, examples=list(islice(examples, _EXAMPLES))
    )


def quoted(text: str) -> str:
    """Short, on one line, and free of terminal codes."""
    return repr(text if len(text) <= _QUOTED_CHARACTERS else text[:_QUOTED_CHARACTERS] + "…")


def mention(record: Record, entity: Entity) -> str:
    pieces = entity.get("fragments") or [[entity["start"], entity["end"]]]
    return " ".join(word for start, end in pieces for word in record["text"][start:end].split())


def cited(number: int, record: Record, entity: Entity) -> str:
    return f"record {number}: {quoted(mention(record, entity))} as {quoted(entity['label'])}"
