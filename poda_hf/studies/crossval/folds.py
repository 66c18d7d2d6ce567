"""Parting records into folds, so that no document and no text is on both sides."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from poda_hf.errors import PodaError
from poda_hf.spans import Record
from poda_hf.studies.likeness import plain_words
from poda_hf.studies.provenance import digest

logger = logging.getLogger(__name__)

DOCUMENT_FIELDS = ("doc_id", "doc_key", "docid", "document_id", "document", "doc")

type Group = list[int]
"""The positions of a document's records, or of a text's copies."""


class Fold(NamedTuple):
    held_out: list[int]
    train: list[Group]  # In a seeded order.

    def training_rows(self, records: Sequence[Record], share: float = 1.0) -> list[int]:
        """A larger share holds all of a smaller one, and every share holds an entity."""
        rows: list[int] = []
        wanted, labelled = share * sum(map(len, self.train)), False
        for group in self.train:
            if len(rows) >= wanted and labelled:
                break
            rows += group
            labelled = labelled or any(records[row]["entities"] for row in group)
        if not labelled:
            raise PodaError("a fold would train on no entity; at least two documents or texts must have one")
        return sorted(rows)


def document_field(records: Sequence[Record], asked: str | None) -> str | None:
    present = {name for record in records for name, value in record.items() if value not in (None, "")}
    if asked is not None and asked not in present:
        raise PodaError(
            f"no record has the field {asked!r}; they have {', '.join(map(repr, sorted(present)))}"
        )
    return asked or next((name for name in DOCUMENT_FIELDS if name in present), None)


def group_records(records: Sequence[Record], field: str | None) -> list[Group]:
    groups: dict[object, Group] = defaultdict(list)
    for row, record in enumerate(records):
        document = record.get(field) if field and field != "text" else None
        groups[plain_words(record["text"]) if document in (None, "") else str(document)].append(row)
    if len(groups) < 2:
        hint = (
            f"; all have the same {field!r}, and `--group_by text` ignores that" if len(records) > 1 else ""
        )
        raise PodaError(f"cross-validation needs two documents or texts at least{hint if field else ''}")
    return list(groups.values())


def make_folds(records: Sequence[Record], groups: Sequence[Group], count: int, seed: int) -> list[Fold]:
    if count > len(groups):
        logger.warning("There are only %d documents or texts, and so as many folds", len(groups))
    groups = sorted(groups, key=lambda group: digest(seed, group[0]))
    texts = [plain_words(record["text"]) for record in records]
    folds = []
    for held_out in _dealt(records, groups, min(count, len(groups))):
        # Joining the documents that share a line would chain a whole corpus together by its boilerplate.
        # So a held-out text's copies in other documents are only kept from this fold's training.
        unseen = {texts[row] for row in held_out}
        train = ([row for row in group if texts[row] not in unseen] for group in groups)
        folds.append(Fold(sorted(held_out), list(filter(None, train))))
    return folds


def _dealt(records: Sequence[Record], groups: Sequence[Group], count: int) -> list[list[int]]:
    """From the rarest type up, a group goes to the fold that has least of its rarest type, then least of all."""
    labels = [Counter(one["label"] for row in group for one in records[row]["entities"]) for group in groups]
    holders = Counter(label for held in labels for label in held)
    if alone := sorted(label for label in holders if holders[label] == 1):
        logger.warning("No held-out model can find %s: each is in only one document or text", alone)

    def rarity(index: int) -> tuple[float, str]:
        return min(((holders[label], label) for label in labels[index]), default=(float("inf"), ""))

    folds: list[list[int]] = [[] for _ in range(count)]
    tallies: list[Counter[str]] = [Counter() for _ in folds]
    for index in sorted(range(len(groups)), key=lambda index: (rarity(index), -len(groups[index]))):
        _, label = rarity(index)
        *_, emptiest = min((tallies[fold][label], len(folds[fold]), fold) for fold in range(count))
        folds[emptiest] += groups[index]
        tallies[emptiest] += labels[index]
    return folds
