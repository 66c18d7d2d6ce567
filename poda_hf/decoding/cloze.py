"""Asking a frozen masked language model which word fills a gap."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import torch

from poda_hf.decoding.batching import batches_by_length
from poda_hf.decoding.packed_model import packed_model

Gap: TypeAlias = tuple[str, str]
"""The text before and after the missing word."""

_BATCH_TOKENS = 512
_MOST_TOKENS_A_SIDE = 100


class Cloze:
    def __init__(self, model: Any, tokenizer: Any, precision: str) -> None:
        self.model, self.tokenizer = model, tokenizer
        self._packed = packed_model(model, precision)

    @torch.inference_mode()
    def logits(self, gaps: Sequence[Gap]) -> Iterator[tuple[list[int], torch.Tensor]]:
        """Batch by batch: the gaps' numbers, and their logits as [gaps, vocabulary]."""
        if not gaps:
            return
        tokenizer = self.tokenizer
        # The sides are read apart and as plain text, so that a `<mask>` in the user's text is no second gap.
        befores, afters = (
            tokenizer(list(side), add_special_tokens=False, split_special_tokens=True)["input_ids"]
            for side in zip(*((before.rstrip(), after) for before, after in gaps), strict=True)
        )
        befores = [[tokenizer.cls_token_id, *before[-_MOST_TOKENS_A_SIDE:]] for before in befores]
        sources = [
            [*before, tokenizer.mask_token_id, *after[:_MOST_TOKENS_A_SIDE], tokenizer.sep_token_id]
            for before, after in zip(befores, afters, strict=True)
        ]
        for rows, input_ids, mask in batches_by_length(
            sources, most_tokens=_BATCH_TOKENS, pad_token=tokenizer.pad_token_id, device=self.model.device
        ):
            yield rows, self._at([len(befores[row]) for row in rows], input_ids, mask)

    def _at(self, places: list[int], input_ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        def keep_the_gaps(_module: Any, _inputs: Any, output: Any) -> None:
            # The head over all tokens would cost half as much as the encoder.
            output.last_hidden_state = output.last_hidden_state[range(len(places)), places, None]

        with self._packed.base_model.register_forward_hook(keep_the_gaps):
            return self._packed(input_ids=input_ids, attention_mask=mask).logits[:, 0]
