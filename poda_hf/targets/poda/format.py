"""Writing sources and targets, as text and as tokens."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from poda_hf.errors import PodaError
from poda_hf.spans import Entity, Record, in_reading_order, labels_of
from poda_hf.targets.poda.orders import Order, choose_orders
from poda_hf.targets.sentence import Sentence
from poda_hf.targets.vocabulary import Tokens, Vocabulary
from poda_hf.targets.wording import Labels, word_labels


class Punctuation(NamedTuple):
    opening: str
    before_type: str
    between: str
    between_groups: str
    closing: str
    empty: str


# An instruction names only the start of a longer order. With a window, this fits BART's 1,024 positions.
_MOST_ORDER_BYTES = 800

_COMPACT = Punctuation("", " =", ";", ";", "", "")
# For each format: left to right, then grouped by type.
_PUNCTUATION = {
    "compact": (_COMPACT, _COMPACT),
    "brackets": (
        Punctuation("[(", ",", "), (", "), (", ")]", "[]"),
        Punctuation("[[(", ",", "), (", ")], [(", ")]]", "[]"),
    ),
}


class PodaFormat:
    """One model's labels, wording and punctuation."""

    def __init__(
        self,
        labels: Labels,
        *,
        target_format: str = "compact",
        use_instruction: bool = True,
        tokenizer: Any = None,
    ) -> None:
        if target_format not in _PUNCTUATION:
            raise PodaError(f"target_format is {target_format!r}; choose from {', '.join(_PUNCTUATION)}")
        self.wording = word_labels(labels)
        self.target_format = target_format
        self.use_instruction = use_instruction
        self.vocabulary = Vocabulary(tokenizer)
        self.types = {label: self.vocabulary.show_phrase(words) for label, words in self.wording.items()}
        self.label_of_key: dict[str, str] = {}
        for label, words in self.wording.items():
            key = self.vocabulary.key_phrase(words)
            if not key:
                raise PodaError(f"the wording of the label {label!r} is empty")
            if (twin := self.label_of_key.setdefault(key, label)) != label:
                raise PodaError(f"labels {twin!r} and {label!r} read alike; word them apart in label_wording")

    def sentence(self, text: str) -> Sentence:
        return Sentence(text, self.vocabulary)

    def punctuation(self, order: Order) -> Punctuation:
        return _PUNCTUATION[self.target_format][order is not None]

    def prompt(self, order: Order = None) -> str:
        """The text put before a sentence."""
        if not self.use_instruction:
            return ""
        if order is None:
            return "Following the order: from left to right. "
        types = [self.types[label] for label in order]
        listed = bisect_right(list(accumulate(len(words.encode()) + 1 for words in types)), _MOST_ORDER_BYTES)
        return f"Following the order:{','.join(types[:listed])}. "

    @staticmethod
    def occurrence_mark(number: int) -> str:
        """Tells repeated strings apart. The first is unmarked, so most targets hold no number at all."""
        return f" #{number}" if number > 1 else ""

    def source_tokens(self, sentence: Sentence, order: Order = None) -> Tokens:
        return self._tokens([self.prompt(order).rstrip(), *map(self.vocabulary.show, sentence.words)])

    def target_tokens(self, sentence: Sentence, entities: Iterable[Entity], order: Order = None) -> Tokens:
        return self._tokens(self._pieces(sentence, entities, order))

    def target_text(self, sentence: Sentence, entities: Iterable[Entity], order: Order = None) -> str:
        text = "".join(self._pieces(sentence, entities, order))
        return text.replace("( ", "(").strip()

    def _tokens(self, pieces: Iterable[str]) -> Tokens:
        return self.vocabulary.framed(*map(self.vocabulary.encode, pieces))

    def _pieces(self, sentence: Sentence, entities: Iterable[Entity], order: Order) -> Iterator[str]:
        items: dict[tuple[int, int, str], None] = {}
        for entity in in_reading_order(entities):
            if entity["label"] not in self.types:
                raise PodaError(f"{entity['label']!r} is not one of the labels: {', '.join(self.types)}")
            if span := sentence.snap(entity["start"], entity["end"]):
                items[*span, entity["label"]] = None
        marks = self.punctuation(order)
        previous = None
        for start, end, label in (
            items if order is None else sorted(items, key=lambda item: order.index(item[2]))
        ):
            if previous is None:
                yield marks.opening
            else:
                yield marks.between if label == previous else marks.between_groups
            yield from map(self.vocabulary.show, sentence.mention(start, end))
            yield from (marks.before_type, self.types[label])
            yield self.occurrence_mark(sentence.occurrence(start, end))
            previous = label
        yield marks.closing if items else marks.empty


def expand_pairs(
    records: Sequence[Record],
    *,
    labels: Sequence[str] | None = None,
    target_format: str = "compact",
    raw_labels: bool = False,
    num_orders: int | None = None,
    seed: int = 42,
) -> Iterator[dict[str, str]]:
    """Every record under every instruction, as `source` and `target` texts for a stock trainer."""
    labels = labels_of(records) if labels is None else labels
    form = PodaFormat(word_labels(labels, raw=raw_labels), target_format=target_format)
    orders = [None, *choose_orders(labels, num_orders, seed)]
    for record in records:
        sentence = form.sentence(record["text"])
        for order in orders:
            yield {
                "source": form.prompt(order) + record["text"],
                "target": form.target_text(sentence, record["entities"], order),
            }
