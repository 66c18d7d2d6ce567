"""The splits of every config of one corpus, made of parts that the configs share."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Literal

from datasets import Features

from poda_hf.builder.configs import SAMPLES, SHOTS, Config
from poda_hf.builder.corpora import CORPORA
from poda_hf.builder.inputs import Inputs
from poda_hf.builder.rows import PAIR_FEATURES, as_row, features_of
from poda_hf.errors import PodaError
from poda_hf.sampling import sample_k_shot
from poda_hf.spans import Record, labels_of
from poda_hf.targets.poda import expand_pairs

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class PairOptions:
    """How the `_pairs` configs are written: the arguments of `expand_pairs`."""

    target_format: str = "compact"
    raw_labels: bool = False
    num_orders: int | None = None
    seed: int = 42


@dataclass(frozen=True)
class Part:
    """A run of rows. Within a corpus, parts with the same name and view have the same rows."""

    name: str
    records: Sequence[Record]
    view: Literal["records", "unlabeled", "pairs", "left_to_right"] = "records"


class CorpusSplits:
    def __init__(self, name: str, inputs: Inputs, pair_options: PairOptions) -> None:
        self.name = name
        self._inputs = inputs
        self._pair_options = pair_options
        self._corpus = CORPORA.get(name)
        self._full = inputs.read_corpus(name)
        self._train = self._full["train"]
        if not labels_of(self._train):
            raise PodaError(f"the training data of {name} has no entities")
        everything = [record for records in self._full.values() for record in records]
        self._labels = labels_of(everything)
        self._features = features_of(everything)

    def parts(self, config: Config) -> dict[str, list[Part]]:
        """By split. A split without rows is left out, as `load_dataset` cannot read one."""
        splits: dict[str, list[tuple[str, list[Record]]]] = {
            split: [(split, self._full[split])] if split in self._full else []
            for split in ("train", "validation", "test", "unlabeled")
        }
        if config.k is not None:
            sample = f"k{config.k}_s{config.sample}"
            shots, positions = self._samples[config.k, config.sample]
            self._warn_of_rare_types(config.name, config.k, shots)
            # Most of train is in no sample at all. That part is stored once, not once a config.
            elsewhere = [self._train[index] for index in sorted(self._sampled - positions)]
            rest = [("unsampled", self._unsampled), (f"{sample}_rest", elsewhere)]
            splits["train"] = [(sample, shots)]
            splits["unlabeled"] = [] if config.pairs else rest
            if self._corpus and self._corpus.validates_on_rest:
                splits["validation"] = rest
        return {
            split: parts
            for split, runs in splits.items()
            if (parts := [_part(name, records, split, config.pairs) for name, records in runs if records])
        }

    def features(self, config: Config) -> Features:
        return PAIR_FEATURES if config.pairs else self._features

    def rows(self, part: Part) -> Iterator[dict[str, Any]]:
        if part.view in ("records", "unlabeled"):
            return (
                as_row(record, self._features, labelled=part.view == "records") for record in part.records
            )
        options = self._pair_options if part.view == "pairs" else replace(self._pair_options, num_orders=0)
        return expand_pairs(part.records, labels=self._labels, **asdict(options))

    @cached_property
    def _samples(self) -> dict[tuple[int, int], tuple[list[Record], set[int]]]:
        """Every sample's records and their positions in train.

        All are drawn even for one config, so that its rows' order never depends on what else is built.
        """
        return {(k, sample): self._draw(k, sample) for k in SHOTS for sample in SAMPLES}

    @cached_property
    def _sampled(self) -> set[int]:
        return {index for _, positions in self._samples.values() for index in positions}

    @cached_property
    def _unsampled(self) -> list[Record]:
        return [record for index, record in enumerate(self._train) if index not in self._sampled]

    def _draw(self, k: int, sample: int) -> tuple[list[Record], set[int]]:
        if not (self._corpus and self._corpus.published_shots):
            positions = sample_k_shot(self._train, k, seed=sample)
            return [self._train[index] for index in positions], set(positions)
        shots = self._inputs.read_public(self._corpus.published_shots.format(k=k, sample=sample))
        places = defaultdict(list)
        for index, record in enumerate(self._train):
            places[record["text"]].append(index)
        return shots, {places[shot["text"]].pop(0) for shot in shots if places[shot["text"]]}

    def _warn_of_rare_types(self, name: str, k: int, shots: Sequence[Record]) -> None:
        counts = Counter(entity["label"] for record in shots for entity in record["entities"])
        if rare := [f"{label!r} ({counts[label]})" for label in self._labels if counts[label] < k]:
            logger.warning("%s has fewer than %d mentions of %s", name, k, ", ".join(rare))


def _part(name: str, records: Sequence[Record], split: str, pairs: bool) -> Part:
    if pairs:
        return Part(name, records, "pairs" if split == "train" else "left_to_right")
    return Part(name, records, "unlabeled" if split == "unlabeled" else "records")
