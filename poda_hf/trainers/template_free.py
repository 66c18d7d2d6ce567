"""Training an encoder-decoder to rewrite a sentence with label words in place of its entities."""

import logging
from collections.abc import Sequence
from typing import Any

import torch

from poda_hf.errors import PodaError
from poda_hf.models.config import TemplateFreeConfig
from poda_hf.spans import Record, overlapping_groups
from poda_hf.targets.template_free import frequent_label_words
from poda_hf.trainers.arguments import PodaTrainingArguments
from poda_hf.trainers.base import wording_of
from poda_hf.trainers.collator import Collator
from poda_hf.trainers.generator import GeneratorTrainer
from poda_hf.words import granularity_of

logger = logging.getLogger(__name__)


class TemplateFreeCollator(Collator):
    def __init__(self, tokenizer: Any, config: TemplateFreeConfig) -> None:
        self.tokenizer, self._config, self.format = tokenizer, config, config.format(tokenizer)
        if lost := config.labels.keys() - set(self.format.label_of.values()):
            raise PodaError(f"{sorted(lost)} read like other labels; word them apart in label_wording")

    def __call__(self, records: Sequence[Record]) -> dict[str, torch.Tensor]:
        return self.pad(list(map(self.format.source_and_target, records)))

    def count_tokens(self, word: str) -> int:
        return self.format.vocabulary.count(word)

    def config(self, records: Sequence[Record]) -> TemplateFreeConfig:
        return self._config


class TemplateFreeTrainer(GeneratorTrainer):
    method = "template_free"

    def make_collator(
        self, tokenizer: Any, records: Sequence[Record], args: PodaTrainingArguments
    ) -> Collator:
        if inner := sum(len(group) - 1 for r in records for group in overlapping_groups(r["entities"])):
            logger.warning(
                "Left out %d entities that overlap others, which template_free cannot write.", inner
            )
        wording = wording_of(records, args)
        config = TemplateFreeConfig(
            labels=wording,
            granularity=granularity_of(records),
            overlap="flat",
            label_words=frequent_label_words(records, wording)
            if args.label_words == "frequent"
            else {"": wording},
            alignment=args.alignment,
        )
        return TemplateFreeCollator(tokenizer, config)
