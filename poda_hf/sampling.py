"""Seeded choices of records, the same in every process and on every Python version."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from poda_hf.errors import PodaError
from poda_hf.spans import Record


def sample_k_shot(records: Sequence[Record], k: int, *, seed: int) -> list[int]:
    """Positions of a greedy sample (Yang and Katiyar, 2020), in order.

    From the rarest type to the commonest, sentences with the type are drawn until it has `k` mentions or
    none is left. Every mention in a drawn sentence counts, so common types end up with more than `k`.
    """
    if k < 1:
        raise PodaError(f"K must be 1 or more, not {k}")
    labels = [[entity["label"] for entity in record["entities"]] for record in records]
    frequency = Counter(label for sentence in labels for label in sentence)
    random = Random(seed)
    chosen: set[int] = set()
    mentions: Counter[str] = Counter()
    for label in sorted(frequency, key=lambda label: (frequency[label], label)):
        holders = [index for index, held in enumerate(labels) if label in held and index not in chosen]
        for index in _shuffled(holders, random):
            if mentions[label] >= k:
                break
            chosen.add(index)
            mentions.update(labels[index])
    return sorted(chosen)


def hold_out(records: Sequence[Record], share: float, *, seed: int) -> tuple[list[Record], list[Record]]:
    """The records that stay and a random `share` that is held out, both in their original order."""
    held = set(_shuffled(range(len(records)), Random(seed))[: round(share * len(records))])
    kept = [record for index, record in enumerate(records) if index not in held]
    return kept, [records[index] for index in sorted(held)]


def sample_records(records: Sequence[Record], most: int, *, seed: int) -> list[Record]:
    return hold_out(records, min(most / len(records), 1), seed=seed)[1]


def _shuffled(indices: Sequence[int], random: Random) -> list[int]:
    # Python promises a stable sequence for `random()` alone, not for `shuffle` or `sample`.
    return sorted(indices, key=lambda _: random.random())
