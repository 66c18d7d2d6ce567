"""Padded batches with little padding."""

from collections.abc import Iterator, Sequence

import torch
from torch.nn.utils.rnn import pad_sequence


def batches_by_length(
    sources: Sequence[Sequence[int]], *, most_tokens: int, pad_token: int, device: torch.device
) -> Iterator[tuple[list[int], torch.Tensor, torch.Tensor]]:
    """Each batch's row numbers, `input_ids` and `attention_mask`."""
    by_length = sorted(range(len(sources)), key=lambda row: -len(sources[row]))
    first = 0
    while first < len(by_length):
        rows = by_length[first : first + max(most_tokens // max(len(sources[by_length[first]]), 1), 1)]
        ids = [torch.tensor(sources[row]) for row in rows]
        yield (
            rows,
            pad_sequence(ids, batch_first=True, padding_value=pad_token).to(device),
            pad_sequence([torch.ones_like(row) for row in ids], batch_first=True).to(device),
        )
        first += len(rows)
