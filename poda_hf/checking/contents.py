"""Types, counts and nesting, and the entities that look like slips."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from poda_hf.checking.findings import Finding, cited, finding, mention, quoted
from poda_hf.language import language_of
from poda_hf.spans import Entity, Record, depth_of, in_reading_order
from poda_hf.words import granularity_of, iter_words

_FEW_MENTIONS = 5
_MANY_WORDS = 30


def describe(records: Sequence[Record]) -> dict[str, Any]:
    mentions: dict[str, Counter[str]] = defaultdict(Counter)
    for record in records:
        for entity in record["entities"]:
            mentions[entity["label"]][mention(record, entity)] += 1
    overlaps = Counter(kind for record in records for kind, _ in _overlaps(record["entities"]))
    return {
        "records": len(records),
        "records_without_entities": sum(not record["entities"] for record in records),
        "characters": sum(len(record["text"]) for record in records),
        "longest_text": max((len(record["text"]) for record in records), default=0),
        "language": language_of(records).name.lower(),
        "granularity": granularity_of(records),
        "entities": sum(counts.total() for counts in mentions.values()),
        "types": {
            label: {
                "count": counts.total(),
                "distinct": len(counts),
                "commonest": counts.most_common(1)[0][0],
            }
            for label, counts in sorted(mentions.items(), key=lambda item: (-item[1].total(), item[0]))
        },
        "nesting": {
            "depth": max((depth_of(record["entities"]) for record in records), default=0),
            **{kind: overlaps[kind] for kind in ("inner", "crossing", "same_span")},
        },
    }


def findings_in_contents(records: Sequence[Record], contents: Mapping[str, Any]) -> Iterator[Finding]:
    yield finding(
        "no_entities",
        len(records) if not contents["entities"] else 0,
        "texts in a file with no entity at all",
        "Training needs labels. Export the annotated tasks, or name the file's format with --format.",
    )
    rare = {label: row["count"] for label, row in contents["types"].items() if row["count"] < _FEW_MENTIONS}
    yield finding(
        "rare_types",
        len(rare),
        f"types with fewer than {_FEW_MENTIONS} mentions",
        "Label about 10 of each, or merge the type into another. A misspelt label shows up here too.",
        (f"{quoted(label)}: {count}" for label, count in reversed(rare.items())),
    )
    yield finding(
        "no_negatives",
        len(records) if not contents["records_without_entities"] else 0,
        "texts in a file where every text has an entity",
        "If your real text often has no entity, add some such sentences, or the model may find too many.",
    )
    cases: dict[str, list[str]] = defaultdict(list)
    for number, record in enumerate(records, 1):
        for kind, entity in (*_overlaps(record["entities"]), *_oddities(record)):
            cases[kind].append(cited(number, record, entity))
    for kind, (message, advice) in _ABOUT_ENTITIES.items():
        yield finding(kind, len(cases[kind]), message, advice, cases[kind])


_ABOUT_ENTITIES = {
    "inner": (
        "entities inside another",
        "If that is meant, every method but template_free learns it. If not, remove them: a single one "
        "allows overlapping predictions.",
    ),
    "crossing": (
        "entities that partly overlap another",
        "This is usually a slip. Move an edge, so that they nest or lie apart.",
    ),
    "same_span": (
        "entities on the same span as one of another type",
        "Keep one type, unless a mention really may have two.",
    ),
    "discontinuous": (
        "discontinuous entities",
        "Training leaves them out, and scoring counts them as missed. To learn one, label it as one span.",
    ),
    "inside_word": (
        "entities that start or end inside a word",
        "Fine for the `20` of `20mg`. If they are slips, move the edges: otherwise the model may cut words too.",
    ),
    "stray_punctuation": (
        "entities that start or end with a comma, a colon or a semicolon",
        "Leave the mark out, or the model learns to take it in.",
    ),
    "long_entities": (
        f"entities of more than {_MANY_WORDS} words",
        "Shorten them. Models seldom find such spans, and training refuses one that is longer than a window.",
    ),
}


def _overlaps(entities: Sequence[Entity]) -> Iterator[tuple[str, Entity]]:
    around: list[Entity] = []  # No more than the limit on depth.
    for entity in in_reading_order(entities):
        around = [other for other in around if other["end"] > entity["start"]]
        if any((other["start"], other["end"]) == (entity["start"], entity["end"]) for other in around):
            yield "same_span", entity
        elif any(other["end"] < entity["end"] for other in around):
            yield "crossing", entity
        elif around:
            yield "inner", entity
        around.append(entity)


def _oddities(record: Record) -> Iterator[tuple[str, Entity]]:
    text = record["text"]
    edges = {entity[side] for entity in record["entities"] for side in ("start", "end")}
    inside = {at for start, end in iter_words(text) for at in range(start + 1, end) if at in edges}
    for entity in record["entities"]:
        start, end = entity["start"], entity["end"]
        if entity.get("fragments"):
            yield "discontinuous", entity
        elif len(text[start:end].split(maxsplit=_MANY_WORDS)) > _MANY_WORDS:
            yield "long_entities", entity
        if start in inside or end in inside:
            yield "inside_word", entity
        if text[start] in ",:;，、" or text[end - 1] in ",:;，、":
            yield "stray_punctuation", entity
