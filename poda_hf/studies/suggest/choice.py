"""Choosing a batch. The most doubtful sentences alone would be long, odd, and all about the same doubt."""

import heapq
import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from poda_hf.studies.likeness import nearly_repeats, overlap, plain_words, vocabulary
from poda_hf.studies.suggest.doubts import Doubt

_LEAST_DOUBT = 0.02  # Of any sentence: a model cannot doubt an entity that it overlooks.
_OVERHEAD_WORDS = 10  # What opening a sentence costs, so that fragments do not look free.


class _Question(NamedTuple):
    mention: tuple[str, ...]
    size: float
    labels: frozenset[str]


class _Candidate:
    def __init__(self, text: str, doubts: Sequence[Doubt]) -> None:
        self.vocabulary = vocabulary(text)
        self.questions = [
            _Question(plain_words(text[one.start : one.end]), one.size, one.labels) for one in doubts
        ]
        # What lies around the mentions. The lines of one table or template share it.
        self.frame = self.vocabulary.difference(*(question.mention for question in self.questions))
        words = plain_words(text)
        prose = sum(word[0].isalpha() for word in words) / max(len(words), 1)  # Low in tables and lists.
        # Doubt in all would favour long sentences, and doubt a word short ones; the root lies between.
        self.weight = prose / math.sqrt(len(words) + _OVERHEAD_WORDS)


def choose(
    texts: Sequence[str], doubts: Sequence[Sequence[Doubt]], count: int, labelled: Sequence[str] = ()
) -> list[tuple[int, float]]:
    """Positions with their worth, the best first. Each choice lowers the worth of those that are like it."""
    candidates = list(map(_Candidate, texts, doubts, strict=True))
    frequency = Counter(mention for one in candidates for mention in {q.mention for q in one.questions})
    taken = list(map(vocabulary, labelled))
    frames: list[frozenset[str]] = []
    answered: set[tuple[str, ...]] = set()
    asked: Counter[frozenset[str]] = Counter()

    def worth(candidate: _Candidate) -> float:
        gains: dict[tuple[str, ...], float] = {}
        alike: Counter[frozenset[str]] = Counter()
        for mention, size, labels in candidate.questions:
            if mention not in answered and mention not in gains:
                alike[labels] += 1  # A list of ten names teaches little more than two of them.
                common = 1 + math.log(frequency[mention]) / 2
                gains[mention] = size * common / alike[labels] / math.sqrt(1 + asked[labels])
        likeness = max((overlap(candidate.frame, frame) for frame in frames), default=0)
        return (_LEAST_DOUBT + sum(gains.values())) * candidate.weight * (1 - likeness)

    # Choices lower worths, so only the leader's has to be brought up to date.
    queue = [(-worth(candidate), row, 0) for row, candidate in enumerate(candidates)]
    heapq.heapify(queue)
    chosen: list[tuple[int, float]] = []
    while queue and len(chosen) < count:
        negated, row, as_of = heapq.heappop(queue)
        candidate = candidates[row]
        if as_of < len(chosen):
            heapq.heappush(queue, (-worth(candidate), row, len(chosen)))
        elif not any(nearly_repeats(candidate.vocabulary, other) for other in taken):
            chosen.append((row, -negated))
            taken.append(candidate.vocabulary)
            frames.append(candidate.frame)
            answered.update(question.mention for question in candidate.questions)
            asked.update({question.labels for question in candidate.questions})
    return chosen
