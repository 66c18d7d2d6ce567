"""What may follow: mentions are spans of the input, types are labels, and nothing is said twice."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple, TypeAlias

from poda_hf.spans import Entity, in_reading_order
from poda_hf.targets.paths import Path, PathTarget
from poda_hf.targets.poda.format import PodaFormat
from poda_hf.targets.poda.orders import Order
from poda_hf.targets.sentence import Sentence
from poda_hf.words import cuts

# Overlapping spans are quadratic in number, so a model that never stops needs stopping.
MOST_ENTITIES_PER_UNIT = 4


class _Item(NamedTuple):
    start: int
    end: int
    label: str
    written: int  # Tokens of the target, up to this item's end.


_Found: TypeAlias = tuple[_Item, ...]


class Parse(PathTarget):
    """One target as it is being written. A prefix may fit several spans, and a mention may hold separators."""

    def __init__(
        self, form: PodaFormat, sentence: Sentence, *, granularity: str, overlap: str, order: Order = None
    ) -> None:
        self._form, self._sentence, self._overlap = form, sentence, overlap
        self._encode = form.vocabulary.encode
        self._marks = form.punctuation(order)
        self._cuts = [
            [start + cut for cut in cuts(word, granularity)]
            for (start, _), word in zip(sentence.spans, sentence.words, strict=True)
        ]
        self._most_entities = MOST_ENTITIES_PER_UNIT * sum(len(edges) - 1 for edges in self._cuts)
        self._found: _Found = ()
        super().__init__(form.source_tokens(sentence, order), [(form.vocabulary.opening, self._beginning)])

    def entities(self) -> list[Entity]:
        """A complete target's entities. A score is the probability of the tokens that wrote the entity."""
        entities: list[Entity] = []
        since = 0
        for start, end, label, written in self._found:
            score = self.probability(since, written)
            entities.append({"start": start, "end": end, "label": label, "score": score})
            since = written
        return in_reading_order(entities)

    def _beginning(self) -> Iterator[Path]:
        return self._next_item((), {self._marks.opening}, self._marks.empty)

    def _next_item(self, found: _Found, separators: set[str], closing: str) -> Iterator[Path]:
        yield self._encode(closing) + self._form.vocabulary.closing, partial(self._finish, found)
        if len(found) < self._most_entities and any(self._mentions(found)):
            for separator in sorted(separators):
                yield self._encode(separator), partial(self._mentions, found)

    def _mentions(self, found: _Found) -> Iterator[Path]:
        for word, edges in enumerate(self._cuts):
            for start in edges[:-1]:
                yield from self._extensions(found, start, word)

    def _extensions(self, found: _Found, start: int, word: int) -> Iterator[Path]:
        """The ways to add this word, or a part of it, to a mention, leaving out dead ends."""
        if word == len(self._cuts):
            return
        edges = self._cuts[word]
        left = max(start, edges[0])
        for end in edges:
            if end <= left:
                continue
            if self._overlap == "flat" and any(item.start < end and start < item.end for item in found):
                return
            then = partial(self._inside, found, start, end, word)
            if self._overlap == "flat" or any(then()):
                yield self._form.vocabulary.tokens(self._sentence.text[left:end]), then

    def _inside(self, found: _Found, start: int, end: int, word: int) -> Iterator[Path]:
        used = {item.label for item in found if (item.start, item.end) == (start, end)}
        if not used or (self._overlap == "multi_label" and len(used) < len(self._form.types)):
            yield self._encode(self._marks.before_type), partial(self._types, found, start, end, used)
        if end == self._cuts[word][-1]:
            yield from self._extensions(found, start, word + 1)

    def _types(self, found: _Found, start: int, end: int, used: set[str]) -> Iterator[Path]:
        mark = self._encode(self._form.occurrence_mark(self._sentence.occurrence(start, end)))
        for label, shown in self._form.types.items():
            if label not in used:
                yield self._encode(shown) + mark, partial(self._after_item, found, start, end, label)

    def _after_item(self, found: _Found, start: int, end: int, label: str) -> Iterator[Path]:
        found = (*found, _Item(start, end, label, self.written))
        return self._next_item(found, {self._marks.between, self._marks.between_groups}, self._marks.closing)

    def _finish(self, found: _Found) -> Iterable[Path]:
        # If the text itself reads like a target, take the reading that sees separators as separators.
        self._found = max(self._found, found, key=len)
        return ()
