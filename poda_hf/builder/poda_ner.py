"""The `datasets` builder. The library names a dataset after its builder's module."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import datasets

from poda_hf import __version__
from poda_hf.builder.configs import Config
from poda_hf.builder.corpora import members_of
from poda_hf.builder.inputs import Inputs
from poda_hf.builder.sources import PINS, sha256_of
from poda_hf.builder.splits import CorpusSplits, PairOptions, Part


@dataclass
class PodaNerConfig(datasets.BuilderConfig):
    """`data_dir` is a local copy of the public corpora, and `data_files` the user's own corpus."""

    format: str | None = None
    encoding: str | None = None
    target_format: str = PairOptions.target_format
    raw_labels: bool = PairOptions.raw_labels
    num_orders: int | None = PairOptions.num_orders
    seed: int = PairOptions.seed

    def create_config_id(self, config_kwargs: dict[str, Any], custom_features: Any = None) -> str:
        # The stock id has only the folder's name, so the cache would outlive a change to its files.
        copies = [Path(self.data_dir, file) for file in PINS] if self.data_dir else []
        contents = [sha256_of(path) for path in copies if path.is_file()]
        return super().create_config_id(
            {**config_kwargs, "contents": contents, "package": __version__}, custom_features
        )


class PodaNer(datasets.GeneratorBasedBuilder):
    """`PodaNer(config_name="conll_k10")`, then `download_and_prepare()` and `as_dataset()`."""

    BUILDER_CONFIG_CLASS = PodaNerConfig
    DEFAULT_CONFIG_NAME = "conll_k10"

    def _info(self) -> datasets.DatasetInfo:
        self._inputs().check(Config.parse(self.config.name).corpus)
        return datasets.DatasetInfo(description="Few-shot named entity recognition, with character offsets.")

    def _split_generators(self, dl_manager: datasets.DownloadManager) -> list[datasets.SplitGenerator]:
        config = Config.parse(self.config.name)
        pair_options = PairOptions(
            target_format=self.config.target_format,
            raw_labels=self.config.raw_labels,
            num_orders=self.config.num_orders,
            seed=self.config.seed,
        )
        splits: dict[str, list[tuple[CorpusSplits, Part]]] = {}
        for member in members_of(config.corpus):
            corpus = CorpusSplits(member, self._inputs(dl_manager.download_config), pair_options)
            self.info.features = self.info.features or corpus.features(config)
            for split, parts in corpus.parts(config).items():
                splits.setdefault(split, []).extend((corpus, part) for part in parts)
        # A tuple, because the library would take a list for shards that it may reorder.
        return [datasets.SplitGenerator(split, {"parts": tuple(parts)}) for split, parts in splits.items()]

    def _generate_examples(
        self, parts: tuple[tuple[CorpusSplits, Part], ...]
    ) -> Iterator[tuple[int, dict[str, Any]]]:
        yield from enumerate(row for corpus, part in parts for row in corpus.rows(part))

    def _inputs(self, download_config: datasets.DownloadConfig | None = None) -> Inputs:
        return Inputs(
            source=self.config.data_dir,
            files={str(split): paths for split, paths in (self.config.data_files or {}).items()},
            format=self.config.format,
            encoding=self.config.encoding,
            download_config=download_config,
        )
