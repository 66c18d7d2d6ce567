"""Exact-match scores for entities. An entity is its offsets and its label, so a repeat counts once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from poda_hf.errors import PodaError
from poda_hf.spans import Entity, Span

CALIBRATION_BINS = 10


class Graded(NamedTuple):
    score: float
    correct: bool


class CalibrationBin(NamedTuple):
    number: int
    entities: int
    mean_score: float
    precision: float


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

    There is a `calibration_error` if every prediction has a score.
    `io` scores as IO tags would: neighbours of one type, with only white space between, are one entity.
    `invented` counts predictions that have no offsets. They are false positives in the micro figures.
    """
    if len(predictions) != len(references):
        raise PodaError(
            f"there are {len(predictions)} rows of predictions and {len(references)} of references"
        )
    if texts is not None and len(texts) != len(references):
        raise PodaError(f"there are {len(texts)} texts and {len(references)} rows of references")
    if io:
        if texts is None:
            raise PodaError("IO scoring needs the texts, to tell which entities are neighbours")
        predictions, references = as_io(predictions, texts), as_io(references, texts)
    predicted, gold = _identities(predictions), _identities(references)
    correct = predicted & gold

    per_type = _per_type(correct, predicted, gold)
    scores = {
        **figures_of(len(correct), len(predicted) + invented, len(gold)),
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
    if bins := calibration_bins(grade(predictions, references)):
        gaps = (abs(one.precision - one.mean_score) for one in bins)
        scores["calibration_error"] = fmean(gaps, [one.entities for one in bins])
    return scores


def above(threshold: float, entities: Iterable[Entity]) -> list[Entity]:
    """Those that a model would give at this threshold. An entity without a score is always kept."""
    return [entity for entity in entities if not entity.get("score", threshold) < threshold]


def grade(predictions: Sequence[Sequence[Entity]], references: Sequence[Sequence[Entity]]) -> list[Graded]:
    """The predictions from the lowest score up, or none unless they all have a score from 0 to 1."""
    best: dict[_Identity, float] = {}
    for row, entities in enumerate(predictions):
        for entity in entities:
            given = entity.get("score")
            if given is None or not 0 <= given <= 1:
                return []
            identity = _Identity(row, entity["label"], pieces_of(entity))
            best[identity] = max(float(given), best.get(identity, 0.0))
    gold = _identities(references)
    return sorted(Graded(value, identity in gold) for identity, value in best.items())


def calibration_bins(graded: Iterable[Graded]) -> list[CalibrationBin]:
    """Of the equal stretches of the scale of scores, those that hold predictions."""
    bins = defaultdict(list)
    for one in graded:
        bins[min(int(one.score * CALIBRATION_BINS), CALIBRATION_BINS - 1)].append(one)
    return [
        CalibrationBin(
            number, len(held), fmean(one.score for one in held), fmean(one.correct for one in held)
        )
        for number, held in sorted(bins.items())
    ]


def as_io(rows: Sequence[Sequence[Entity]], texts: Sequence[str]) -> list[list[Entity]]:
    """Neighbours of one type as one entity, which has no score."""
    return [_join_neighbours(entities, text) for entities, text in zip(rows, texts, strict=True)]


def _identities(rows: Sequence[Sequence[Entity]]) -> set[_Identity]:
    return {
        _Identity(row, entity["label"], pieces_of(entity))
        for row, entities in enumerate(rows)
        for entity in entities
    }


def pieces_of(entity: Entity) -> tuple[Span, ...]:
    fragments = entity.get("fragments") or [[entity["start"], entity["end"]]]
    return tuple(sorted((start, end) for start, end in fragments))


def _join_neighbours(entities: Iterable[Entity], text: str) -> list[Entity]:
    joined: list[Entity] = []
    for label, (start, end) in sorted((one["label"], piece) for one in entities for piece in pieces_of(one)):
        if joined and joined[-1]["label"] == label and not text[joined[-1]["end"] : start].strip():
            joined[-1]["end"] = max(joined[-1]["end"], end)
        else:
            joined.append({"start": start, "end": end, "label": label})
    return joined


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
    return {label: figures_of(right[label], found[label], wanted[label]) for label in sorted(found | wanted)}


def figures_of(correct: int, predicted: int, support: int) -> dict[str, float]:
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
