"""The words that stand for labels in prompts and targets."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeAlias

Labels: TypeAlias = Sequence[str] | Mapping[str, str]
"""The labels, or each label with its wording."""

_ABBREVIATIONS = {
    "per": "person",
    "pers": "person",
    "loc": "location",
    "org": "organization",
    "misc": "miscellaneous",
    "gpe": "country or city",
    "geo": "location",
    "fac": "facility",
    "veh": "vehicle",
    "wea": "weapon",
    "norp": "nationality or group",
    "corp": "corporation",
    "grp": "group",
    "prod": "product",
    "cw": "creative work",
    "tim": "time",
    "eve": "event",
}


def word_labels(labels: Labels, *, raw: bool = False) -> dict[str, str]:
    """Each label's wording. Labels that would read alike, such as `due-date` and `due_date`, stay raw."""
    if isinstance(labels, Mapping):
        return dict(labels)
    readable = {label: label if raw else _readable(label) for label in labels}
    uses = Counter(wording.replace(" ", "") for wording in readable.values())
    return {
        label: wording if wording and uses[wording.replace(" ", "")] == 1 else label
        for label, wording in readable.items()
    }


def _readable(label: str) -> str:
    if label.lower() in _ABBREVIATIONS:
        return _ABBREVIATIONS[label.lower()]
    words = label.replace("_", " ").replace("-", " ").split()
    # Three capitals are likelier an acronym (DNA) than a shouted word (ACTOR).
    return " ".join(word if word.isupper() and len(word) <= 3 else word.lower() for word in words)
