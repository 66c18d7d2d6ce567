"""Sentences of like length that entered the decoder together, with their attention caches."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F

from poda_hf.decoding.choice import Target

_CACHE_GROWTH = 16


def attend(
    queries: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, bias: torch.Tensor | None
) -> torch.Tensor:
    """Inputs are [rows, heads, length, head]; the result is [rows * queries, heads * head]."""
    mixed = F.scaled_dot_product_attention(queries, keys, values, bias, scale=1.0)
    return mixed.transpose(1, 2).flatten(2).flatten(0, 1)


class Cohort:
    """Its rows are all at one position, so their caches need next to no padding."""

    def __init__(
        self,
        targets: Sequence[Target],
        start_token: int,
        cross: list[torch.Tensor],
        mask: torch.Tensor | None,
    ) -> None:
        self.targets = list(targets)
        self.tokens = [start_token] * len(targets)
        self.position = 0
        self._mask = mask  # [rows, 1, 1, source length], to be added to the scores
        # For each layer: [rows, keys or values, heads, length, head]
        self._cross = cross
        self._own = [self._room(cache) for cache in cross]

    def attend_to_self(self, layer: int, qkv: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
        """`qkv` is [rows, 3, heads, head]."""
        if self.position == self._own[layer].shape[3]:
            self._own[layer] = torch.cat([self._own[layer], self._room(self._own[layer])], dim=3)
        cache = self._own[layer][:, :, :, : self.position + 1]
        cache[:, :, :, -1] = qkv[:, 1:]
        return attend(qkv[:, 0, :, None], cache[:, 0], cache[:, 1], bias)

    def attend_to_source(self, layer: int, queries: torch.Tensor) -> torch.Tensor:
        """`queries` is [rows, heads, head]."""
        cache = self._cross[layer]
        return attend(queries[:, :, None], cache[:, 0], cache[:, 1], self._mask)

    def move_on(self, tokens: Sequence[int]) -> int:
        """Takes each row's next token, lets finished rows go, and returns their number."""
        self.position += 1
        live = [row for row, target in enumerate(self.targets) if target.allowed]
        finished, size = len(self.targets) - len(live), len(live)
        # The last rows move into the gaps, so that the other rows' caches are not copied.
        gaps = sorted(set(range(size)) - set(live))
        movers = live[size - len(gaps) :]
        rows = list(range(size))
        for gap, mover in zip(gaps, movers, strict=True):
            rows[gap] = mover
        self.targets, self.tokens = [self.targets[row] for row in rows], [tokens[row] for row in rows]

        def shrunk(tensor: torch.Tensor) -> torch.Tensor:
            for gap, mover in zip(gaps, movers, strict=True):
                tensor[gap] = tensor[mover]
            kept = tensor[:size]
            # A few long targets must not hold on to the whole cohort's memory.
            return kept.clone() if kept.nbytes * 3 < kept.untyped_storage().nbytes() else kept

        if finished:
            self._cross, self._own = list(map(shrunk, self._cross)), list(map(shrunk, self._own))
            self._mask = None if self._mask is None else shrunk(self._mask)
        return finished

    @property
    def nbytes(self) -> int:
        return sum(cache.untyped_storage().nbytes() for cache in (*self._cross, *self._own))

    @staticmethod
    def _room(cache: torch.Tensor) -> torch.Tensor:
        return cache.new_empty(*cache.shape[:3], _CACHE_GROWTH, cache.shape[4])
