"""Variants of a labelled sentence, so that a model learns the task and not the few sentences."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from poda_hf.spans import Entity, Record, excerpt, overlapping_groups, shifted
from poda_hf.words import find_words

_ALIKE_LETTERS = ("aeiou", "AEIOU", "bcdfghjklmnprstvwz", "BCDFGHJKLMNPRSTVWZ")
_KNOWN_SHARE = 0.8
_BETWEEN_LISTED = (",", ",", "-", "(", ")", "/", ":", ".")

Lookalikes: TypeAlias = Mapping[tuple[str, str], Sequence[str]]
"""For a label and a word of one of its mentions, the words that could take that word's place."""


def is_name(mention: str) -> bool:
    return mention[:1].isupper()


class Augmenter:
    """The shares are probabilities: `swap` and `lookalike` for a mention, `respell` for a word, and the others
    for a sentence. `known_names` gives more mentions for each label.
    """

    def __init__(
        self,
        records: Sequence[Record],
        *,
        swap: float,
        crop: float,
        capitals: float,
        respell: float = 0.0,
        listing: float = 0.0,
        lookalike: float = 0.0,
        lookalikes: Lookalikes | None = None,
        known_names: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.swap, self.crop, self.respell, self.lookalike = swap, crop, respell, lookalike
        # Text that is all lower case has no headlines to prepare for.
        self.capitals = capitals if any(r["text"] != r["text"].lower() for r in records) else 0.0
        self._lookalikes, self._known_names = lookalikes or {}, known_names or {}
        self._mentions: dict[tuple[str, str], list[Record]] = defaultdict(list)
        for record in records:
            for outer, *_ in overlapping_groups(record["entities"]):
                self._mentions[_kind(record, outer)].append(excerpt(record, outer["start"], outer["end"]))
        mentions = [mention for group in self._mentions.values() for mention in group]
        # Other mentions, such as "cheap" or "after 9", are entities only in their context.
        self._names = [mention for mention in mentions if is_name(mention["text"])]
        self.listing = listing if 2 * len(self._names) > len(mentions) else 0.0
        self._numbers_are_outside = not any(mention["text"][:1].isdigit() for mention in mentions)

    def __call__(self, record: Record, rng: random.Random) -> Record:
        if self.listing and rng.random() < self.listing:
            record = self._listed(rng)
        if self.swap or self._lookalikes:
            record = self._swapped(record, rng)
        if rng.random() < self.crop:
            record = _cropped(record, rng)
        if self.respell:
            record = _respelled(record, self.respell, rng)
        if rng.random() < self.capitals:
            record = _in_capitals(record)
        return record

    def _swapped(self, record: Record, rng: random.Random) -> Record:
        """Outermost mentions make way for others of their type, which bring their inner entities along."""
        parts, position = [], 0
        for group in overlapping_groups(record["entities"]):
            start, end = group[0]["start"], max(entity["end"] for entity in group)
            part = excerpt(record, start, end)
            if group[0]["end"] == end:
                part = self._other_mention(part, _kind(record, group[0]), rng)
            parts += [_outside(record["text"][position:start]), part]
            position = end
        return record | _joined([*parts, _outside(record["text"][position:])])

    def _other_mention(self, mention: Record, kind: tuple[str, str], rng: random.Random) -> Record:
        label = kind[1]
        if rng.random() < self.swap:
            if (known := self._known_names.get(label)) and rng.random() < _KNOWN_SHARE:
                return _mention(rng.choice(known), label)
            mention = rng.choice(self._mentions[kind])
        if not self._lookalikes or len(mention["entities"]) > 1:
            return mention
        text = mention["text"]
        if rng.random() < self.lookalike:
            for start, end in reversed(find_words(text)):
                if others := self._lookalikes.get((label, text[start:end])):
                    text = text[:start] + rng.choice(others) + text[end:]
        return _mention(text.upper() if is_name(text) and rng.random() < self.capitals / 2 else text, label)

    def _listed(self, rng: random.Random) -> Record:
        """Names between numbers and punctuation, as in tables and bylines, where only the name tells its type."""

        def filler(least: int) -> list[str]:
            return [
                str(rng.randrange(10 ** rng.choice((1, 1, 2, 2, 4))))
                if self._numbers_are_outside and rng.random() < 0.6
                else rng.choice(_BETWEEN_LISTED)
                for _ in range(rng.randint(least, 3))
            ]

        first = rng.choice(self._names)
        parts = [_outside("".join(f"{word} " for word in filler(0)[:1])), first]
        for _ in range(rng.randrange(3)):
            parts += [_outside(f" {' '.join(filler(1))} "), rng.choice(self._names)]
        parts.append(_outside("".join(f" {word}" for word in filler(0))))
        return first | _joined(parts)


def _outside(text: str) -> Record:
    return {"text": text, "entities": []}


def _mention(text: str, label: str) -> Record:
    return {"text": text, "entities": [{"start": 0, "end": len(text), "label": label}]}


def _joined(parts: Sequence[Record]) -> Record:
    text = ""
    entities: list[Entity] = []
    for part in parts:
        entities += [shifted(entity, len(text)) for entity in part["entities"]]
        text += part["text"]
    return {"text": text, "entities": entities}


def _in_capitals(record: Record) -> Record:
    capitals = record["text"].upper()
    return {**record, "text": capitals} if len(capitals) == len(record["text"]) else record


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
