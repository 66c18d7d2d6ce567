"""Training BART-NER, with or without PODA's orders."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from poda_hf.models.config import PodaConfig
from poda_hf.models.pointer import BartPointer
from poda_hf.spans import Record
from poda_hf.targets.poda.orders import Order
from poda_hf.targets.pointer import PointedSentence
from poda_hf.targets.vocabulary import Tokens
from poda_hf.targets.wording import Labels
from poda_hf.trainers.arguments import PodaTrainingArguments
from poda_hf.trainers.base import SpanTrainer, wording_of
from poda_hf.trainers.collator import PodaCollator
from poda_hf.trainers.poda import instruction_options
from poda_hf.words import granularity_of


class PointerCollator(PodaCollator):
    def __init__(self, tokenizer: Any, labels: Labels, *, granularity: str, **options: Any) -> None:
        super().__init__(tokenizer, labels, **options)
        self.granularity = granularity

    def example(self, record: Mapping[str, Any], order: Order) -> tuple[Tokens, Tokens]:
        sentence = PointedSentence(self.format, record["text"], self.granularity, order)
        return sentence.source, sentence.target(record["entities"])

    def config(self, records: Sequence[Record]) -> PodaConfig:
        return replace(super().config(records), method="pointer", granularity=self.granularity)


class PointerTrainer(SpanTrainer):
    method = "pointer"
    new_modules = ("pointer",)
    saved_dtype = torch.float32

    def make_collator(
        self, tokenizer: Any, records: Sequence[Record], args: PodaTrainingArguments
    ) -> PointerCollator:
        return PointerCollator(
            tokenizer,
            wording_of(records, args),
            granularity=granularity_of(records),
            **instruction_options(args),
        )

    def load_backbone(
        self, name: str | Path, collator: Any, *, dtype: torch.dtype, dropout: float | None
    ) -> Any:
        tokens = list(map(collator.format.vocabulary.encode, collator.format.types.values()))
        return BartPointer.from_backbone(name, tokens, dtype=dtype, dropout=dropout)
