"""Training a token classifier."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F

from poda_hf.errors import PodaError
from poda_hf.models.config import TaggerConfig
from poda_hf.models.tagger import load_tagger, tagging_tokenizer
from poda_hf.spans import Record, overlap_of
from poda_hf.targets.tagging import IGNORED, tag_layers
from poda_hf.trainers.arguments import PodaTrainingArguments
from poda_hf.trainers.base import SpanTrainer, wording_of
from poda_hf.trainers.collator import Collator
from poda_hf.words import find_units, granularity_of


class TaggerCollator(Collator):
    """Its `labels` are [rows, tokens, layers]."""

    def __init__(self, tokenizer: Any, config: TaggerConfig) -> None:
        self.tokenizer, self._config, self.format = tokenizer, config, config.format(tokenizer)

    def __call__(self, records: Sequence[Record]) -> dict[str, torch.Tensor]:
        texts = self.format.tokenize([record["text"] for record in records])
        return self.pad(
            [
                (
                    text.input_ids,
                    self.format.classes(text, record["entities"], all_pieces=self._config.all_pieces),
                )
                for text, record in zip(texts, records, strict=True)
            ]
        )

    def count_tokens(self, word: str) -> int:
        return self.format.count(word)

    def config(self, records: Sequence[Record]) -> TaggerConfig:
        return self._config


class TaggerTrainer(SpanTrainer):
    method = "tagger"
    new_modules = ("classifier",)
    saved_dtype = torch.float32  # The stock pipeline runs a model as it was saved, and most CPUs lack bf16.

    def make_collator(
        self, tokenizer: Any, records: Sequence[Record], args: PodaTrainingArguments
    ) -> Collator:
        granularity = granularity_of(records)
        layers = max(len(tag_layers(find_units(r["text"], granularity), r["entities"])) for r in records)
        config = TaggerConfig(
            labels=wording_of(records, args),
            granularity=granularity,
            overlap=overlap_of(records),
            layers=layers,
            all_pieces=args.label_all_pieces,
        )
        return TaggerCollator(tagging_tokenizer(tokenizer, granularity), config)

    def load_backbone(
        self, name: str | Path, collator: Any, *, dtype: torch.dtype, dropout: float | None
    ) -> Any:
        return load_tagger(name, collator.format.class_names, dtype=dtype, dropout=dropout)

    def run_model(self, model: Any, inputs: dict[str, Any]) -> tuple[Any, torch.Tensor]:
        if list(self.model.config.id2label.values()) != (names := self.data_collator.format.class_names):
            raise PodaError(f"the model's id2label must be {names}; or pass the backbone by its name")
        labels = inputs["labels"].flatten(1)
        logits = model(input_ids=inputs["input_ids"], attention_mask=inputs["attention_mask"]).logits
        logits = logits.reshape(*labels.shape, -1).float()
        return {"loss": F.cross_entropy(logits.mT, labels, ignore_index=IGNORED), "logits": logits}, labels
