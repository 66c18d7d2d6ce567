"""How far a score might move on another sample of the same kind of text."""

from collections.abc import Sequence

import numpy as np

from poda_hf.reports.outcomes import Grouping, Outcome

RESAMPLES = 1000

type Intervals = dict[str, tuple[float, float] | None]
"""Of `precision`, `recall` and `f1`. None where resampling tells nothing."""


def bootstrap(outcomes: Sequence[Outcome], rows: int, group_of: Grouping) -> dict[str, Intervals]:
    """95% percentile intervals for each group.

    Whole rows are drawn, since the mistakes in one text are not independent. The seed is fixed.
    """
    groups: dict[str, int] = {}
    tallies = []  # A row, and a place in the flattened counts.
    for outcome in outcomes:
        correct = outcome.gold if outcome.kind == "correct" else None
        for column, entity in enumerate((correct, outcome.predicted, outcome.gold)):
            if entity:
                group = groups.setdefault(group_of(outcome.row, entity), len(groups))
                tallies.append((outcome.row, 3 * group + column))
    if not tallies:
        return {}
    owners, places = np.array(tallies).T.copy()
    random = np.random.default_rng(0)
    draws = (np.bincount(random.integers(rows, size=rows), minlength=rows) for _ in range(RESAMPLES))
    counts = np.array([np.bincount(places, drawn[owners], 3 * len(groups)) for drawn in draws])
    intervals = {}
    for name, (right, predicted, gold) in zip(groups, counts.T.reshape(-1, 3, RESAMPLES), strict=True):
        intervals[name] = {
            "precision": _interval(right, predicted),
            "recall": _interval(right, gold),
            "f1": _interval(2 * right, predicted + gold),
        }
    return intervals


def _interval(parts: np.ndarray, wholes: np.ndarray) -> tuple[float, float] | None:
    """A resample that lacks a rare type says nothing about it, and is left out."""
    if not (defined := wholes > 0).any():
        return None
    low, high = np.percentile(parts[defined] / wholes[defined], [2.5, 97.5])
    # Three right out of three resample to 1 every time, which is no sign of certainty.
    return (float(low), float(high)) if low < high else None
