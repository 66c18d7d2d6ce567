"""Exact-match scores for entities. An entity is its offsets and its label, so a repeat counts once."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from poda_hf.errors import PodaError
from poda_hf.spans import Entity, Span


class _Identity(NamedTuple):
    row: int
    label: str
    pieces: tuple[Span, ...]


def score(
    predictions: Sequence[Sequence[Entity]],
    references: Sequence[Sequence[Entity]],
    *,
    texts: Sequence[str] | None = None,
    io: bool = False,
    invented: int = 0,
) -> dict[str, Any]:
    """Micro, macro and per-type scores from 0 to 1, and `nested` ones if the references nest.

    `io` scores as IO tags would: neighbours of one type, with only white space between, are one entity.
    `invented` counts predictions that have no offsets. They are false positives in the micro figures.
    """
    if len(predictions) != len(references):
        raise PodaError(
            f"there are {len(predictions)} rows of predictions and {len(references)} of references"
        )
    if texts is not None and len(texts) != len(references):
        raise PodaError(f"there are {len(texts)} texts and {len(references)} rows of references")
    predicted, gold = _identities(predictions), _identities(references)
    if io:
        if texts is None:
            raise PodaError("IO scoring needs the texts, to tell which entities are neighbours")
        predicted, gold = _join_neighbours(predicted, texts), _join_neighbours(gold, texts)
    correct = predicted & gold

    per_type = _per_type(correct, predicted, gold)
    scores = {
        **_figures(len(correct), len(predicted) + invented, len(gold)),
        "macro_f1": fmean(figures["f1"] for figures in per_type.values()) if per_type else 0.0,
        "per_type": per_type,
    }
    if inner_gold := _inner(gold):
        # Each side says for itself what is inner: an inner entity found without its outer one is recalled.
        inner_predicted = _inner(predicted)
        precision = _share(len(inner_predicted & gold), len(inner_predicted))
        recall = _share(len(inner_gold & predicted), len(inner_gold))
        scores["nested"] = {
            "precision": precision,
            "recall": recall,
            "f1": _share(2 * precision * recall, precision + recall),
            "support": len(inner_gold),
            "predicted": len(inner_predicted),
        }
    return scores


def _identities(rows: Sequence[Sequence[Entity]]) -> set[_Identity]:
    return {
        _Identity(row, entity["label"], _pieces(entity))
        for row, entities in enumerate(rows)
        for entity in entities
    }


def _pieces(entity: Entity) -> tuple[Span, ...]:
    fragments = entity.get("fragments") or [[entity["start"], entity["end"]]]
    return tuple(sorted((start, end) for start, end in fragments))


def _join_neighbours(entities: Iterable[_Identity], texts: Sequence[str]) -> set[_Identity]:
    joined: list[_Identity] = []
    for row, label, (start, end) in sorted(
        (row, label, piece) for row, label, pieces in entities for piece in pieces
    ):
        if joined and joined[-1][:2] == (row, label):
            last_start, last_end = joined[-1].pieces[0]
            if not texts[row][last_end:start].strip():
                joined.pop()
                start, end = last_start, max(last_end, end)
        joined.append(_Identity(row, label, ((start, end),)))
    return set(joined)


def _inner(entities: Iterable[_Identity]) -> set[_Identity]:
    """Those within a longer entity of their row. Two types on one span do not nest."""
    bounds = {entity: (entity.row, entity.pieces[0][0], entity.pieces[-1][1]) for entity in entities}
    enclosed = set()
    reach = (-1, 0)
    for row, start, end in sorted(set(bounds.values()), key=lambda span: (span[0], span[1], -span[2])):
        if (row, end) <= reach:
            enclosed.add((row, start, end))
        reach = max(reach, (row, end))
    return {entity for entity, span in bounds.items() if span in enclosed}


def _per_type(
    correct: set[_Identity], predicted: set[_Identity], gold: set[_Identity]
) -> dict[str, dict[str, float]]:
    right, found, wanted = (Counter(entity.label for entity in side) for side in (correct, predicted, gold))
    return {label: _figures(right[label], found[label], wanted[label]) for label in sorted(found | wanted)}


def _figures(correct: int, predicted: int, support: int) -> dict[str, float]:
    return {
        "precision": _share(correct, predicted),
        "recall": _share(correct, support),
        "f1": _share(2 * correct, predicted + support),
        "support": support,
        "predicted": predicted,
        "correct": correct,
    }


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
