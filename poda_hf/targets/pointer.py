"""BART-NER's target: the positions of an entity's tokens in the source, then its type's tag.

The symbols are 0 for the start and the end, then one for each label, then one for each source position.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import accumulate

from poda_hf.spans import Entity, in_reading_order
from poda_hf.targets.paths import Path, PathTarget
from poda_hf.targets.poda import PodaFormat
from poda_hf.targets.poda.grammar import MOST_ENTITIES_PER_UNIT
from poda_hf.targets.poda.orders import Order
from poda_hf.targets.vocabulary import Tokens
from poda_hf.words import covered

END = 0


class PointedSentence:
    """A source, and the symbols that point into it. `form` gives the labels and the instruction."""

    def __init__(self, form: PodaFormat, text: str, granularity: str, order: Order = None) -> None:
        vocabulary = form.vocabulary
        prompt = vocabulary.encode(form.prompt(order).rstrip())
        self.order = order
        self.spans, tokens = form.sentence(text).units(granularity)
        self.source = vocabulary.framed(prompt, *tokens)
        self.tags = {label: tag for tag, label in enumerate(form.wording, END + 1)}
        first = END + 1 + len(self.tags) + len(vocabulary.opening) + len(prompt)
        self._edges = list(accumulate(map(len, tokens), initial=first))

    def pointers(self, units: range) -> Tokens:
        return tuple(range(self._edges[units.start], self._edges[units.stop]))

    def target(self, entities: Iterable[Entity]) -> Tokens:
        entities = in_reading_order(entities)
        if order := self.order:
            entities.sort(key=lambda entity: order.index(entity["label"]))
        items = dict.fromkeys(
            (*self.pointers(units), self.tags[entity["label"]])
            for entity in entities
            if (units := covered(self.spans, entity["start"], entity["end"]))
        )
        return (*(symbol for item in items for symbol in item), END)


class PointerParse(PathTarget):
    """Pointers run over neighbouring units, and no entity is said twice. One path fits any prefix."""

    def __init__(self, sentence: PointedSentence, overlap: str) -> None:
        self._sentence, self._overlap = sentence, overlap
        self._found: list[Entity] = []
        self._labels_of: dict[range, set[str]] = {}
        self._taken: set[int] = set()  # Stays empty unless entities must be disjoint.
        self._since = 0
        super().__init__(sentence.source, self._next_entity())

    def entities(self) -> list[Entity]:
        return in_reading_order(self._found)

    def _next_entity(self) -> Iterator[Path]:
        yield (END,), tuple
        if len(self._found) < MOST_ENTITIES_PER_UNIT * len(self._sentence.spans):
            for unit in range(len(self._sentence.spans)):
                yield from self._extension(range(unit, unit + 1))

    def _extension(self, units: range) -> Iterator[Path]:
        if (
            units.stop <= len(self._sentence.spans)
            and units[-1] not in self._taken
            and any(self._inside(units))
        ):
            yield self._sentence.pointers(units[-1:]), partial(self._inside, units)

    def _inside(self, units: range) -> Iterator[Path]:
        used = self._labels_of.get(units, set())
        if not used or self._overlap == "multi_label":
            for label, tag in self._sentence.tags.items():
                if label not in used:
                    yield (tag,), partial(self._after_entity, units, label)
        yield from self._extension(range(units.start, units.stop + 1))

    def _after_entity(self, units: range, label: str) -> Iterator[Path]:
        spans = self._sentence.spans
        score, self._since = self.probability(self._since, self.written), self.written
        self._found.append(
            {"start": spans[units[0]][0], "end": spans[units[-1]][1], "label": label, "score": score}
        )
        self._labels_of.setdefault(units, set()).add(label)
        if self._overlap == "flat":
            self._taken.update(units)
        return self._next_entity()
