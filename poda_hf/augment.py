"""Variants of a labelled sentence, so that a model learns the task and not the few sentences."""

import random
from collections import defaultdict
from collections.abc import Sequence

from poda_hf.spans import Entity, Record, excerpt, overlapping_groups, shifted
from poda_hf.words import find_words


class Augmenter:
    """Each setting is a probability: of swapping a mention, of cropping a sentence, of writing it in capitals."""

    def __init__(self, records: Sequence[Record], *, swap: float, crop: float, capitals: float) -> None:
        self.swap, self.crop = swap, crop
        # Text that is all lower case has no headlines to prepare for.
        self.capitals = capitals if any(r["text"] != r["text"].lower() for r in records) else 0.0
        self._mentions: dict[tuple[str, str], list[Record]] = defaultdict(list)
        for record in records:
            for outer, *_ in overlapping_groups(record["entities"]):
                self._mentions[_kind(record, outer)].append(excerpt(record, outer["start"], outer["end"]))

    def __call__(self, record: Record, rng: random.Random) -> Record:
        if self.swap:
            record = self._swapped(record, rng)
        if rng.random() < self.crop:
            record = _cropped(record, rng)
        if rng.random() < self.capitals and len(record["text"].upper()) == len(record["text"]):
            record = {**record, "text": record["text"].upper()}
        return record

    def _swapped(self, record: Record, rng: random.Random) -> Record:
        """Outermost mentions make way for others of their type, which bring their inner entities along."""
        text, position = "", 0
        entities: list[Entity] = []
        for group in overlapping_groups(record["entities"]):
            start, end = group[0]["start"], max(entity["end"] for entity in group)
            part = excerpt(record, start, end)
            if group[0]["end"] == end and rng.random() < self.swap:
                part = rng.choice(self._mentions[_kind(record, group[0])])
            text += record["text"][position:start]
            entities += [shifted(entity, len(text)) for entity in part["entities"]]
            text, position = text + part["text"], end
        return {**record, "text": text + record["text"][position:], "entities": entities}


def _kind(record: Record, entity: Entity) -> tuple[str, str]:
    return str(record.get("language")), entity["label"]


def _cropped(record: Record, rng: random.Random) -> Record:
    """A run of words that cuts no entity. Few-shot samples lack short and entity-free texts; crops are both."""
    words = find_words(record["text"])
    if not words:
        return record
    first, last = sorted(rng.choices(words, k=2))
    start, end = first[0], last[1]
    for group in overlapping_groups(record["entities"]):
        left, right = group[0]["start"], max(entity["end"] for entity in group)
        if left < end and start < right:
            start, end = min(start, left), max(end, right)
    return excerpt(record, start, end)
