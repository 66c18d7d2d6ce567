"""T5's attention, in the forms that are quickest on a CPU at the length of a sentence."""

from functools import lru_cache

import torch
import torch.nn.functional as F


def attend_within(qkv: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    """The encoder's. From [3, rows, heads, length, head] to [rows, length, heads, head]."""
    queries, keys, values = qkv
    if qkv.dtype == torch.float32 or not qkv.is_cpu:
        return F.scaled_dot_product_attention(queries, keys, values, bias, scale=1.0).transpose(1, 2)
    return ((queries @ keys.mT).add_(bias).softmax(-1) @ values).transpose(1, 2)


def attend_once(
    queries: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, bias: torch.Tensor | None
) -> torch.Tensor:
    """One query a row: [rows, heads, head], with keys [rows, heads, head, length] and values transposed."""
    scores = _weighted_sums(queries, keys)
    return _weighted_sums((scores if bias is None else scores.add_(bias)).softmax(-1), values)


def _weighted_sums(weights: torch.Tensor, tables: torch.Tensor) -> torch.Tensor:
    """Each vector times its own matrix. For so many small products, `embedding_bag` beats `bmm` threefold."""
    count, size = weights.numel(), weights.shape[-1]
    rows, bags = _counting(1 << count.bit_length(), size, weights.device)
    sums, *_ = torch.embedding_bag(
        tables.view(count, -1), rows[:count], bags[: count // size], per_sample_weights=weights.reshape(-1)
    )
    return sums.view(*weights.shape[:-1], -1)


@lru_cache(maxsize=64)
def _counting(count: int, step: int, device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    numbers = torch.arange(count, dtype=torch.int32, device=device)
    return numbers, numbers[::step].contiguous()
