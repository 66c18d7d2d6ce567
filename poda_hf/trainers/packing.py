"""Training without padding.

Only attention needs to know where one example ends and the next begins. So the stock model gets the batch's
real tokens laid end to end, and its attention function alone sets them out by example.
"""

from collections.abc import Mapping
from typing import Any

import torch
import torch.nn.functional as F
from transformers import AttentionInterface, AttentionMaskInterface, PreTrainedModel

from poda_hf.models.backbones import T5_FAMILY
from poda_hf.targets.tagging import IGNORED

_IMPLEMENTATION = "poda_packed"
# Encoders that number positions themselves, and where they start. T5's positions are relative.
_FIRST_POSITION = {"bert": 0, "roberta": 2, "xlm-roberta": 2}


class _Layout:
    """Where each real token of a padded [examples, length] batch lies once it is packed."""

    def __init__(self, real: torch.Tensor) -> None:
        self.examples, self.length = real.shape
        tokens = int(real.sum())
        # Rows no shorter than an example make the model's own position bias large enough, and no larger.
        rows = max(tokens // self.length, 1)
        self.shape = (rows, max(-(-tokens // rows), self.length))
        self.spare = self.shape[0] * self.shape[1] - tokens
        self.real = real
        self.to_packed = F.pad(real.flatten().nonzero()[:, 0], (0, self.spare))
        self.to_padded = (real.flatten().cumsum(0) - 1).clamp_min(0)
        self.key_mask = torch.where(real, 0.0, -torch.inf)[:, None, None]

    def pack(self, values: torch.Tensor, filler: int) -> torch.Tensor:
        return F.pad(values[self.real], (0, self.spare), value=filler).view(self.shape)

    def by_example(self, heads: torch.Tensor) -> torch.Tensor:
        """From [rows, heads, width, head] to [examples, heads, length, head]."""
        tokens = heads.transpose(1, 2).flatten(0, 1).index_select(0, self.to_padded)
        return tokens.unflatten(0, (self.examples, self.length)).transpose(1, 2)


def can_pack(model: Any) -> bool:
    return model.config.model_type in (*T5_FAMILY, *_FIRST_POSITION)


def packed_inputs(model: Any, batch: Mapping[str, torch.Tensor]) -> dict[str, Any]:
    """For an encoder-decoder."""
    _use_our_attention(model)
    labels = batch["labels"]
    source, target = _Layout(batch["attention_mask"].bool()), _Layout(labels != IGNORED)
    return {
        "input_ids": source.pack(batch["input_ids"], 0),
        "decoder_input_ids": target.pack(model.prepare_decoder_input_ids_from_labels(labels), 0),
        "labels": target.pack(labels, IGNORED),
        "layouts": (source, target),
        "use_cache": False,
    }


def packed_token_logits(
    model: Any, unwrapped: Any, input_ids: torch.Tensor, attention_mask: torch.Tensor
) -> torch.Tensor:
    """A token classifier's logits, laid out as the padded batch is."""
    _use_our_attention(unwrapped)
    layout = _Layout(attention_mask.bool())
    inputs = {"input_ids": layout.pack(input_ids, 0), "layouts": (layout, layout)}
    if (first := _FIRST_POSITION.get(unwrapped.config.model_type)) is not None:
        inputs["position_ids"] = layout.pack(attention_mask.cumsum(1) - 1 + first, first)
    return layout.by_example(model(**inputs).logits[:, None])[:, 0]


def _use_our_attention(model: Any) -> None:
    """The model still takes padded batches, and saves as it did."""
    if model.config._attn_implementation != _IMPLEMENTATION:
        AttentionInterface.register(_IMPLEMENTATION, _attention)
        AttentionMaskInterface.register(_IMPLEMENTATION, AttentionMaskInterface()["sdpa"])
        for module in model.modules():
            if isinstance(module, PreTrainedModel):
                module.config._attn_implementation = _IMPLEMENTATION


def _attention(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    mask: torch.Tensor | None,
    *,
    layouts: tuple[_Layout, _Layout] | None = None,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    if layouts is None:
        return AttentionInterface()["sdpa"](module, query, key, value, mask, **options)
    source, target = layouts
    asking, asked = (
        target if getattr(module, "is_decoder", False) else source,
        target if module.is_causal else source,
    )
    bias = asked.key_mask
    if "position_bias" in options:
        bias = options["position_bias"][..., : asking.length, : asked.length] + bias
    if module.is_causal:
        bias = bias + torch.full_like(bias[0, 0], -torch.inf).triu(1)
    query, key, value = asking.by_example(query), asked.by_example(key), asked.by_example(value)
    # Spelt out, since the fused CPU kernel's backward pass is several times slower at these lengths.
    weights = F.dropout(
        torch.add(bias, query @ key.mT, alpha=options["scaling"]).softmax(-1).to(value.dtype),
        options["dropout"],
    )
    return (weights @ value).transpose(1, 2).flatten(0, 1).index_select(0, asking.to_packed), None
