"""The template-free target: the sentence again, with each entity replaced by its type's label word.

Spans come back by alignment. A label word takes one unit of the text, and more until the text matches what is
written next. That is the paper's rule, and it errs on neighbouring entities and on `Bank of Leeds of ...`.
By default a label word is bracketed, and holds a `+` for each further unit that the rule would not take:
`[person +] [location]`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from poda_hf.spans import Entity, Record, overlapping_groups
from poda_hf.targets.paths import Path, PathTarget
from poda_hf.targets.sentence import Sentence
from poda_hf.targets.vocabulary import Tokens, Vocabulary
from poda_hf.words import covered, find_words

LabelWords: TypeAlias = Mapping[str, Mapping[str, str]]
"""For each language, each label's word. Under "" are the words for any other language."""


def frequent_label_words(records: Iterable[Record], wording: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """The paper's choice: a type's most frequent word in each language, unless another type has it."""
    counts: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for record in records:
        for entity in record["entities"]:
            mention = record["text"][entity["start"] : entity["end"]]
            words = (mention[start:end] for start, end in find_words(mention))
            counts[str(record.get("language") or "")].update(
                (w, entity["label"]) for w in words if w[0].isalnum()
            )
    owners = {word: label for label, word in wording.items()}
    chosen = {"": dict(wording)}
    for language, frequencies in sorted(counts.items()):
        own: dict[str, str] = {}
        for (word, label), _ in frequencies.most_common():
            if label not in own and owners.setdefault(word, label) == label:
                own[label] = word
        chosen[language] = {**wording, **own}
    return chosen


class TemplateFreeFormat:
    def __init__(self, label_words: LabelWords, *, alignment: str, granularity: str, tokenizer: Any) -> None:
        self.vocabulary = vocabulary = Vocabulary(tokenizer)
        self.granularity = granularity
        self.exact = alignment == "exact"
        self.opening, self.more, self.closing = (
            vocabulary.encode(mark if self.exact else "") for mark in (" [", " +", "]")
        )
        self._words = {
            language: {
                label: vocabulary.encode(vocabulary.show_phrase(word)) for label, word in words.items()
            }
            for language, words in label_words.items()
        }
        self.label_of = {tokens: label for words in self._words.values() for label, tokens in words.items()}

    def source_and_target(self, record: Record) -> tuple[Tokens, Tokens]:
        """Of entities that overlap, the first and longest is written."""
        spans, units = Sentence(record["text"], self.vocabulary).units(self.granularity)
        words = self._words.get(str(record.get("language")), self._words[""])
        places: list[tuple[range, str]] = []
        for entity, *_ in overlapping_groups(record["entities"]):
            place = covered(spans, entity["start"], entity["end"])
            if place and not (places and place.start < places[-1][0].stop):
                places.append((place, entity["label"]))
        starts = {place.start for place, _ in places}
        runs: list[Tokens] = []
        position = 0
        for place, label in places:
            more = self.more * (_units_to_spell_out(units, place, place.stop in starts) - 1)
            runs += [*units[position : place.start], self.opening, words[label], more, self.closing]
            position = place.stop
        return self.vocabulary.framed(*units), self.vocabulary.framed(*runs, *units[position:])


def _units_to_spell_out(units: Sequence[Tokens], place: range, before_entity: bool) -> int:
    if before_entity:
        return len(place)
    following = units[place.stop : place.stop + 1]
    return max((count for count, unit in enumerate(place, 1) if [units[unit]] == following), default=1)


class _Replaced(NamedTuple):
    units: range
    label: str
    since: int  # The tokens of the target that wrote it.
    until: int


_Found: TypeAlias = tuple[_Replaced, ...]


class Alignment(PathTarget):
    """Aligns while the model writes: it may copy the next unit or write a label word, and nothing else."""

    def __init__(self, form: TemplateFreeFormat, text: str) -> None:
        self._form = form
        self._spans, self._units = Sentence(text, form.vocabulary).units(form.granularity)
        self._found: _Found | None = None
        self._visited: set[tuple[int, int]] = set()
        super().__init__(
            form.vocabulary.framed(*self._units), [(form.vocabulary.opening, partial(self._at, 0, ()))]
        )

    def entities(self) -> list[Entity]:
        return [
            {
                "start": self._spans[units[0]][0],
                "end": self._spans[units[-1]][1],
                "label": label,
                "score": self.probability(since, until),
            }
            for units, label, since, until in self._found or ()
        ]

    def _at(self, unit: int, found: _Found) -> Iterator[Path]:
        # Text that reads like a label word has two readings. Where they meet, the literal one came first.
        if (self.written, unit) not in self._visited:
            self._visited.add((self.written, unit))
            yield self._copy(unit, found)
            yield from self._label_words(unit, found)

    def _copy(self, unit: int, found: _Found) -> Path:
        if unit == len(self._units):
            return self._form.vocabulary.closing, partial(self._finish, found)
        return self._units[unit], partial(self._at, unit + 1, found)

    def _label_words(self, unit: int, found: _Found) -> Iterator[Path]:
        for tokens, label in self._form.label_of.items() if unit < len(self._units) else ():
            replaced = _Replaced(range(unit, unit + 1), label, self.written, 0)
            yield self._form.opening + tokens, partial(self._inside, found, replaced)

    def _inside(self, found: _Found, replaced: _Replaced) -> Iterator[Path]:
        yield self._form.closing, partial(self._after, found, replaced)
        if self._form.exact and replaced.units.stop < len(self._units):
            longer = replaced._replace(units=range(replaced.units.start, replaced.units.stop + 1))
            yield self._form.more, partial(self._inside, found, longer)

    def _after(self, found: _Found, replaced: _Replaced) -> Iterator[Path]:
        start, least = replaced.units.start, replaced.units.stop
        seen = set()
        for stop in range(least, len(self._units) + 1):
            path = self._copy(
                stop, (*found, replaced._replace(units=range(start, stop), until=self.written + 1))
            )
            if path[0] not in seen:
                seen.add(path[0])
                yield path
        if (self.written, -least) not in self._visited:
            self._visited.add((self.written, -least))
            yield from self._label_words(least, (*found, replaced._replace(until=self.written)))

    def _finish(self, found: _Found) -> Iterable[Path]:
        if self._found is None or len(found) < len(self._found):
            self._found = found
        return ()
