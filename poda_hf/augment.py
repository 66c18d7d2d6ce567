"""Variants of a labelled sentence, so that a model learns the task and not the few sentences."""

import random
from collections import defaultdict
from collections.abc import Sequence

from poda_hf.spans import Entity, Record, excerpt, overlapping_groups, shifted
from poda_hf.words import find_words

_ALIKE_LETTERS = ("aeiou", "AEIOU", "bcdfghjklmnprstvwz", "BCDFGHJKLMNPRSTVWZ")


class Augmenter:
    """Each setting is a probability: `swap` for a mention, `respell` for a word, the others for a sentence."""

    def __init__(
        self, records: Sequence[Record], *, swap: float, crop: float, capitals: float, respell: float = 0.0
    ) -> None:
        self.swap, self.crop, self.respell = swap, crop, respell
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
        if self.respell:
            record = _respelled(record, self.respell, rng)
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


def _respelled(record: Record, share: float, rng: random.Random) -> Record:
    """Words with some letters changed, which the model does not know and its tokenizer cuts in pieces."""
    letters = list(record["text"])
    for start, end in find_words(record["text"]):
        if end - start > 2 and rng.random() < share:
            for place in range(start, end):
                for alike in _ALIKE_LETTERS:
                    if letters[place] in alike and rng.random() < 0.4:
                        letters[place] = rng.choice(alike)
    return {**record, "text": "".join(letters)}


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
