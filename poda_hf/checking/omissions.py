"""Strings that are labelled in one place and not in another: the MultiCoNER paper's "mislabeled-as-O"."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice
from operator import itemgetter

from poda_hf.checking.findings import Checked, finding, quoted
from poda_hf.spans import Record
from poda_hf.words import iter_words, marked_words

# Longer mentions are not looked for, which keeps the search linear in the text's length.
_MOST_WORDS = 16


@dataclass(slots=True)
class _Node:
    """Of a trie of the mentions' words."""

    following: dict[str, "_Node"] = field(default_factory=dict)
    string: str | None = None


def check_omissions(records: Sequence[Record]) -> Checked:
    root = _Node()
    labelled: Counter[str] = Counter()
    for record in records:
        for entity in record["entities"]:
            if not entity.get("fragments"):
                labelled[_added(root, record["text"][entity["start"] : entity["end"]])] += 1

    unlabelled: Counter[str] = Counter()
    first_record: dict[str, int] = {}
    for number, record in enumerate(records, 1):
        for in_entity, run in groupby(marked_words(record), key=itemgetter(2)):
            if not in_entity:
                for string in _found(root, (record["text"][start:end] for start, end, _ in run)):
                    unlabelled[string] += 1
                    first_record.setdefault(string, number)

    weighted = sum(labelled[string] * count for string, count in unlabelled.items())
    figures = {
        "mean": weighted / labelled.total() if labelled else 0.0,
        "strings": len(unlabelled),
        "occurrences": unlabelled.total(),
    }
    # A string that is mostly labelled is likelier an oversight than a common word that once was a name.
    likeliest = sorted(unlabelled, key=lambda string: -labelled[string] / unlabelled[string])
    return {"mislabeled_as_o": figures}, [
        finding(
            "mislabeled_as_o",
            len(unlabelled),
            "strings that are labelled in one place and not in another",
            "Label the missed ones: an unlabelled mention teaches the model that it is no entity. "
            "A word with two senses, such as `May`, is right as it is.",
            (
                f"{quoted(string)}: labelled {labelled[string]}, unlabelled {unlabelled[string]}, "
                f"first in record {first_record[string]}"
                for string in likeliest
            ),
        )
    ]


def _added(root: _Node, string: str) -> str:
    """The first spelling of the string's words, as `Okafor's` and `Okafor 's` are one."""
    words = list(islice(iter_words(string), _MOST_WORDS + 1))
    if len(words) > _MOST_WORDS:
        return string
    node = root
    for start, end in words:
        node = node.following.setdefault(string[start:end], _Node())
    node.string = node.string or string
    return node.string


def _found(root: _Node, words: Iterable[str]) -> Iterator[str]:
    begun: list[_Node] = []
    for word in words:
        begun = [node.following[word] for node in (root, *begun) if word in node.following]
        yield from (node.string for node in begun if node.string)
