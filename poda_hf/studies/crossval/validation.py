"""Training a model for each fold, and pooling their predictions."""

import json
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from poda_hf.reports.intervals import bootstrap
from poda_hf.reports.outcomes import outcomes_of
from poda_hf.scoring import score
from poda_hf.spans import Entity, Record, labels_of
from poda_hf.studies.crossval.disputes import disputes
from poda_hf.studies.crossval.folds import Group, document_field, group_records, make_folds
from poda_hf.studies.trial import remembered
from poda_hf.trainers.arguments import BY_LABEL
from poda_hf.trainers.settings import training_arguments

logger = logging.getLogger(__name__)


def cross_validate(
    settings: Mapping[str, Any],
    records: Sequence[Record],
    folder: Path,
    *,
    folds: int = 5,
    group_by: str | None = None,
    curve: Sequence[float] = (),
    unlabeled: Sequence[Record] | None = None,
) -> tuple[dict[str, Any], list[list[Entity]]]:
    """The findings, and each record's held-out entities. `curve` holds further shares of the data to train on."""
    field = document_field(records, group_by)
    groups = group_records(records, field)
    args = training_arguments(settings)
    parts = make_folds(records, groups, folds, args.seed)
    shares = sorted({1.0, *curve}, reverse=True)
    training = {
        share: [[records[row] for row in part.training_rows(records, share)] for part in parts]
        for share in shares
    }
    by_label = {name: args.by_label(name, labels_of(records)) for name in BY_LABEL}
    logger.info("%d records in %d groups, by %r", len(records), len(groups), field or "text")

    predicted: dict[float, list[list[Entity]]] = {share: [[] for _ in records] for share in shares}
    for share in shares:
        for number, (part, train) in enumerate(zip(parts, training[share], strict=True), 1):
            logger.info("Fold %d of %d: training on %d records", number, len(parts), len(train))
            # Without their labels, so that mending one does not retrain the model that only predicts it.
            texts = [{"text": records[row]["text"]} for row in part.held_out]
            own = {**settings, **_suited(by_label, train)}
            found = remembered(own, folder, train, texts, unlabeled=unlabeled)
            for row, entities in zip(part.held_out, found, strict=True):
                predicted[share][row] = entities

    gold, whole = [record["entities"] for record in records], predicted[1.0]
    taught: list[list[str]] = [[] for _ in records]
    for part, labels in zip(parts, map(labels_of, training[1.0]), strict=True):
        for row in part.held_out:
            taught[row] = labels
    findings = score(whole, gold) | {
        "f1_interval": _interval(whole, gold, groups),
        "grouped_by": field or "text",
        "groups": len(groups),
        "folds": [
            {
                "train": len(train),
                "held_out": len(part.held_out),
                "f1": score(*([side[row] for row in part.held_out] for side in (whole, gold)))["f1"],
            }
            for part, train in zip(parts, training[1.0], strict=True)
        ],
        "disputes": disputes(records, outcomes_of(whole, gold), taught),
    }
    if curve:
        findings["curve"] = [
            {
                "share": share,
                "train": fmean(map(len, training[share])),
                "f1": score(predicted[share], gold)["f1"],
                "f1_interval": _interval(predicted[share], gold, groups),
            }
            for share in reversed(shares)
        ]
    return findings, whole


def _interval(
    predicted: Sequence[Sequence[Entity]], gold: Sequence[Sequence[Entity]], groups: Sequence[Group]
) -> tuple[float, float] | None:
    """Whole groups are resampled, as a document's sentences repeat its names."""
    group_of = {row: index for index, group in enumerate(groups) for row in group}
    outcomes = [outcome._replace(row=group_of[outcome.row]) for outcome in outcomes_of(predicted, gold)]
    return bootstrap(outcomes, len(groups), lambda *_: "all")["all"]["f1"]


def _suited(by_label: Mapping[str, Mapping[str, Any]], train: Sequence[Record]) -> dict[str, str]:
    """A fold may lack a rare type, and a trainer refuses settings for a type that it lacks."""
    return {
        name: json.dumps({label: given[label] for label in labels_of(train) if label in given})
        for name, given in by_label.items()
        if given
    }
