"""The figures behind the report's tables and charts."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

from poda_hf.reports.outcomes import Grouping, Outcome
from poda_hf.scoring import Graded, figures_of, pieces_of
from poda_hf.spans import Entity
from poda_hf.words import find_words

LONGEST = 6
"""Entities of this many words or more are counted together."""


def figures_by(outcomes: Iterable[Outcome], group_of: Grouping) -> dict[Any, dict[str, float]]:
    right, predicted, gold = Counter[Any](), Counter[Any](), Counter[Any]()
    for outcome in outcomes:
        if outcome.gold:
            gold[group := group_of(outcome.row, outcome.gold)] += 1
            right[group] += outcome.kind == "correct"
        if outcome.predicted:
            predicted[group_of(outcome.row, outcome.predicted)] += 1
    return {name: figures_of(right[name], predicted[name], gold[name]) for name in sorted(predicted | gold)}


def length_in_words(text: str, entity: Entity) -> int:
    words = sum(len(find_words(text[start:end])) for start, end in pieces_of(entity))
    return min(max(words, 1), LONGEST)


def confusion(outcomes: Iterable[Outcome]) -> dict[str | None, Counter[tuple[str, str]]]:
    """For each gold type, and None for spurious predictions: counts of `("type", label)` and `("kind", mistake)`.

    The columns are pairs since a user's label may itself be called `missed`.
    """
    rows: dict[str | None, Counter[tuple[str, str]]] = defaultdict(Counter)
    for outcome in outcomes:
        if outcome.predicted and outcome.kind != "wrong boundary":
            column = ("type", outcome.predicted["label"])
        else:
            column = ("kind", outcome.kind)
        rows[outcome.gold["label"] if outcome.gold else None][column] += 1
    return rows


def threshold_curve(
    graded: Sequence[Graded], support: int, thresholds: Iterable[float]
) -> list[dict[str, float]]:
    """The micro scores at each threshold that keeps some prediction. `graded` rises by score."""
    right_in_top = [0, *accumulate(one.correct for one in reversed(graded))]
    return [
        {"threshold": threshold, **figures_of(right_in_top[kept], kept, support)}
        for threshold in sorted(set(thresholds))
        if (kept := len(graded) - bisect_left(graded, threshold, key=lambda one: one.score))
    ]
