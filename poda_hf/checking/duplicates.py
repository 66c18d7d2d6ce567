"""Texts that occur twice, and labels that contradict each other."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from poda_hf.checking.findings import Checked, finding, mention, quoted
from poda_hf.spans import Record

_LISTED_RECORDS = 6


def check_duplicates(records: Sequence[Record]) -> Checked:
    # For each text, each way in which it is labelled, with the records that do so.
    versions: dict[str, dict[frozenset, list[int]]] = defaultdict(lambda: defaultdict(list))
    types: dict[str, Counter[str]] = defaultdict(Counter)
    for number, record in enumerate(records, 1):
        labels = frozenset((entity["start"], entity["end"], entity["label"]) for entity in record["entities"])
        if record["text"].strip():
            versions[record["text"]][labels].append(number)
        for entity in record["entities"]:
            types[mention(record, entity)][entity["label"]] += 1

    copies = [(text, rows) for text, ways in versions.items() for rows in ways.values() if len(rows) > 1]
    conflicts = [
        (text, [rows[0] for rows in ways.values()]) for text, ways in versions.items() if len(ways) > 1
    ]
    ambiguous = sorted(
        ((string, counts) for string, counts in types.items() if len(counts) > 1),
        key=lambda item: -item[1].total(),
    )
    repeats = sum(len(rows) - 1 for _, rows in copies)
    return {"duplicates": repeats, "conflicts": len(conflicts), "ambiguous_mentions": len(ambiguous)}, [
        finding(
            "conflicts",
            len(conflicts),
            "texts that are labelled in more than one way",
            "Keep the right version of each. Exports with several annotators' copies are a common cause.",
            (_listed(text, rows) for text, rows in conflicts),
        ),
        finding(
            "duplicates",
            repeats,
            "records that repeat an earlier one",
            "Remove them. They weigh more in training, and inflate a score if a copy is in the test data.",
            (_listed(text, rows) for text, rows in copies),
        ),
        finding(
            "ambiguous_mentions",
            len(ambiguous),
            "strings that have different types in different places",
            "Right where the context decides, as for a city and its team. Otherwise choose one type.",
            (
                f"{quoted(string)}: "
                + ", ".join(f"{quoted(label)} {n}" for label, n in counts.most_common(4))
                for string, counts in ambiguous
            ),
        ),
    ]


def _listed(text: str, rows: Sequence[int]) -> str:
    more = ", …" if len(rows) > _LISTED_RECORDS else ""
    return f"records {', '.join(map(str, rows[:_LISTED_RECORDS]))}{more}: {quoted(text)}"
