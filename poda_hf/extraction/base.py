"""What every method shares: texts in, scored character spans out."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from poda_hf.limits import check_text
from poda_hf.models.checkpoint import write_model
from poda_hf.models.config import ModelConfig
from poda_hf.spans import Entity, in_reading_order, overlapping_groups, shifted
from poda_hf.voting import surest_disjoint
from poda_hf.windows import windows
from poda_hf.words import closes_initials

Progress: TypeAlias = Callable[[float], object]
"""Hears how many more texts are done. That may be a fraction."""

# Enough windows to sort by length, and few enough that memory does not follow the input's size.
WINDOWS_AT_ONCE = 2048
_CHARACTERS_AT_ONCE = 1 << 18

Item = TypeVar("Item")


def batches(items: Iterable[Item], length: Callable[[Item], int], scale: int = 1) -> Iterator[list[Item]]:
    """Of a bounded number of items and of characters, times `scale`."""
    batch, characters = [], 0
    for item in items:
        batch.append(item)
        characters += length(item)
        if len(batch) >= WINDOWS_AT_ONCE * scale or characters >= _CHARACTERS_AT_ONCE * scale:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _with_whole_initials(text: str, entities: list[Entity]) -> list[Entity]:
    """A few sentences seldom show that `U.S.` keeps its last dot, so a model takes it for a full stop."""
    whole: dict[tuple[int, int, str], Entity] = {}
    for entity in entities:
        end = entity["end"] + closes_initials(text, entity["end"])
        whole.setdefault((entity["start"], end, entity["label"]), {**entity, "end": end})
    return list(whole.values())


class Extractor(ABC):
    def __init__(self, model: Any, tokenizer: Any, config: ModelConfig) -> None:
        self.model, self.tokenizer, self.config = model.eval(), tokenizer, config

    def extract(
        self, texts: Sequence[str], *, threshold: float | None = None, progress: Progress = float
    ) -> list[list[Entity]]:
        """Each text's entities that score at least `threshold`."""
        threshold = self.config.threshold if threshold is None else threshold
        for text in texts:
            check_text(text)
        parts = [
            (row, window) for row, text in enumerate(texts) for window in windows(text, self.count_tokens)
        ]
        found: list[list[Entity]] = [[] for _ in texts]
        for batch in batches(parts, lambda part: part[1].end - part[1].start):
            results = self.extract_windows(
                [texts[row][window.start : window.end] for row, window in batch],
                lambda done: progress(done * len(texts) / len(parts)),
            )
            for (row, window), entities in zip(batch, results, strict=True):
                placed = (
                    shifted(entity, window.start) for entity in entities if entity["score"] >= threshold
                )
                found[row].extend(filter(window.owns, placed))
        return list(map(self._consistent, map(_with_whole_initials, texts, found)))

    @abstractmethod
    def count_tokens(self, word: str) -> int: ...

    @abstractmethod
    def extract_windows(self, texts: Sequence[str], progress: Progress) -> list[list[Entity]]:
        """The entities of texts that each fit one pass."""

    def write(self, folder: Path) -> None:
        write_model(folder, self.model, self.tokenizer, self.config)

    def _consistent(self, entities: list[Entity]) -> list[Entity]:
        """Two windows may read the words that they share differently; a flat model keeps the surer reading."""
        if self.config.overlap != "flat":
            return in_reading_order(entities)
        return [entity for group in overlapping_groups(entities) for entity in surest_disjoint(group)]
