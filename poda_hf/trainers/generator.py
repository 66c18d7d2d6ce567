"""The trainer of a stock encoder-decoder, whatever its target."""

from pathlib import Path
from typing import Any

import torch
from transformers import Seq2SeqTrainer

from poda_hf.models.backbones import load_generator
from poda_hf.trainers.base import SpanTrainer
from poda_hf.trainers.packing import can_pack, packed_inputs


class GeneratorTrainer(SpanTrainer, Seq2SeqTrainer):
    def load_backbone(
        self, name: str | Path, collator: Any, *, dtype: torch.dtype, dropout: float | None
    ) -> Any:
        return load_generator(name, dtype=dtype, dropout=dropout)

    def run_model(self, model: Any, inputs: dict[str, Any]) -> tuple[Any, torch.Tensor]:
        # DataParallel would cut packed rows apart.
        if can_pack(self.model) and self.args.n_gpu <= 1:
            inputs = packed_inputs(self.model, inputs)
        return super().run_model(model, inputs)
