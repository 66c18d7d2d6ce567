"""The gold labels with which held-out models disagree."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from poda_hf.reports.outcomes import Outcome
from poda_hf.spans import Entity, Record

_DISPUTES = {
    "wrong type": "other type",
    "wrong boundary": "other bounds",
    "spurious": "unlabelled",
    "missed": "not found",
}


def disputes(
    records: Sequence[Record], outcomes: Iterable[Outcome], taught: Sequence[Collection[str]]
) -> list[dict[str, Any]]:
    """The firmest first, by the score of what the model says instead. Where it says nothing there is no score.

    `taught` holds the types that each record's model knew. It has no say on the others.
    """
    found = []
    for outcome in outcomes:
        record, gold, predicted = records[outcome.row], outcome.gold, outcome.predicted
        if outcome.kind == "correct" or (
            gold and (gold["label"] not in taught[outcome.row] or "fragments" in gold)
        ):
            continue
        found.append(
            {
                "record": outcome.row + 1,
                **({"id": record["id"]} if "id" in record else {}),
                "kind": _DISPUTES[outcome.kind],
                "score": predicted["score"] if predicted else None,
                "gold": _quoted(gold, record),
                "predicted": _quoted(predicted, record),
                "context": _context(record["text"], outcome.entities),
            }
        )
    return sorted(found, key=lambda dispute: -(dispute["score"] or 0))


def _quoted(entity: Entity | None, record: Record) -> dict[str, Any] | None:
    if not entity:
        return None
    start, end = entity["start"], entity["end"]
    return {"start": start, "end": end, "label": entity["label"], "text": record["text"][start:end]}


def _context(text: str, entities: Sequence[Entity], reach: int = 50) -> str:
    start = max(min(entity["start"] for entity in entities) - reach, 0)
    end = max(entity["end"] for entity in entities) + reach
    return "…" * (start > 0) + " ".join(text[start:end].split()) + "…" * (end < len(text))
