"""Reading a freely generated target, which may be malformed or name what the text does not hold."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from poda_hf.spans import Entity, Span, in_reading_order
from poda_hf.targets.poda.format import PodaFormat
from poda_hf.targets.sentence import Sentence
from poda_hf.targets.wording import Labels, word_labels

# For each format: what comes before a mention; what follows it; what may stand between items.
_SYNTAX = {
    "compact": (
        r"^|;",
        r"=\s*+(?P<type>{known}|[^=;#]+)(?:\s*#\s*(?P<number>\d{{1,6}}))?\s*(?:;|$)",
        "; \t\n",
    ),
    "brackets": (r"\(", r",\s*+(?P<type>{known}|[^,()#]+)(?:\s*#\s*(?P<number>\d{{1,6}}))?\s*\)", "[], \t\n"),
}
# A mention may hold the format's own separators, so an item can run past this many apparent ends.
_MOST_SEPARATORS_IN_A_MENTION = 8


class Reading(NamedTuple):
    entities: list[Entity]
    unreadable: int  # Stretches that do not parse.
    invented: int  # Items whose mention is not in the text, or whose type is no label.


def read_generated(generated: str, text: str, *, target_format: str, labels: Labels) -> Reading:
    form = _format(tuple(word_labels(labels).items()), target_format)
    return read_target(generated, form.sentence(text), form)


def read_target(generated: str, sentence: Sentence, form: PodaFormat) -> Reading:
    opener, ending, filler = _SYNTAX[form.target_format]
    known = "|".join(re.escape(name.strip()) for name in (*form.types, *form.types.values())) or "(?!)"
    ends = list(re.finditer(ending.format(known=known), generated))
    items: list[tuple[list[Span], str, str | None]] = []
    position = unreadable = invented = 0
    for index, nearest in enumerate(ends):
        if nearest.start() < position:
            continue
        starts = list(re.finditer(opener, generated[position : nearest.start()]))
        candidates = (
            (start, end, label, spans)
            for end in ends[index : index + _MOST_SEPARATORS_IN_A_MENTION]
            if (label := _label(end["type"], form)) is not None
            for start in starts[-_MOST_SEPARATORS_IN_A_MENTION:]
            if (spans := _locate(generated[position + start.end() : end.start()], sentence))
        )
        if found := next(candidates, None):
            start, end, label, spans = found
            unreadable += bool(generated[position : position + start.start()].strip(filler))
            items.append((spans, label, end["number"]))
            position = end.end()
        else:
            invented += bool(starts)
            unreadable += not starts
            position = nearest.end()
    unreadable += bool(generated[position:].strip(filler))
    entities, missing = _place(items)
    return Reading(entities, unreadable, invented + missing)


def _place(items: Sequence[tuple[list[Span], str, str | None]]) -> tuple[list[Entity], int]:
    """Gives each item its occurrence. Repeats without numbers, as the paper writes them, go in turn."""
    placed: dict[tuple[Span, str], Entity] = {}
    taken: set[Span] = set()
    missing = 0
    for spans, label, number in items:
        if number is None:
            span = next((span for span in spans if span not in taken), spans[0])
            taken.add(span)
        elif 1 <= int(number) <= len(spans):
            span = spans[int(number) - 1]
        else:
            missing += 1
            continue
        placed[span, label] = {"start": span[0], "end": span[1], "label": label}
    return in_reading_order(placed.values()), missing


def _label(written: str, form: PodaFormat) -> str | None:
    written = written.strip()
    worded = form.label_of_key.get(form.vocabulary.key_phrase(written))
    return worded or (written if written in form.types else None)


def _locate(mention: str, sentence: Sentence) -> list[Span]:
    return list(sentence.occurrences(sentence.vocabulary.key_phrase(mention)))


@lru_cache(maxsize=8)
def _format(wording: tuple[tuple[str, str], ...], target_format: str) -> PodaFormat:
    return PodaFormat(dict(wording), target_format=target_format)
