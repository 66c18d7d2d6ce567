"""Sentences of like length that entered the decoder together, with their attention caches."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F

from poda_hf.decoding.attention import attend_once
from poda_hf.decoding.choice import Target

_CACHE_GROWTH = 8


class Cohort:
    """Its rows are all at one position, so their caches need next to no padding.

    Keys are [layers, rows, heads, head, length], and values [layers, rows, heads, length, head].
    """

    def __init__(
        self,
        targets: Sequence[Target],
        start_token: int,
        keys: torch.Tensor,
        values: torch.Tensor,
        mask: torch.Tensor | None,
    ) -> None:
        self.targets = list(targets)
        self.tokens = [start_token] * len(targets)
        self.position = 0
        self._mask = mask  # [rows, 1, source length], to be added to the scores
        self._keys, self._values = keys, values
        self._own_keys = keys.new_zeros(*keys.shape[:4], _CACHE_GROWTH)
        self._own_values = torch.zeros_like(self._own_keys.mT, memory_format=torch.contiguous_format)

    def own_bias(self, position_bias: torch.Tensor) -> torch.Tensor:
        """From [heads, tokens so far] to the cache's whole length, whose unused end is masked."""
        return F.pad(position_bias, (0, self._own_keys.shape[4] - self.position - 1), value=-torch.inf)

    def attend_to_self(self, layer: int, qkv: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
        """`qkv` is [rows, 3, heads, head]."""
        queries, key, value = qkv.unbind(1)
        keys, values = self._own_keys[layer], self._own_values[layer]
        keys[..., self.position], values[:, :, self.position] = key, value
        return attend_once(queries, keys, values, bias)

    def attend_to_source(self, layer: int, queries: torch.Tensor) -> torch.Tensor:
        return attend_once(queries, self._keys[layer], self._values[layer], self._mask)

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

        def shrunk(cache: torch.Tensor) -> torch.Tensor:
            for gap, mover in zip(gaps, movers, strict=True):
                cache[:, gap] = cache[:, mover]
            kept = cache[:, :size]
            # A few long targets must not hold on to the whole cohort's memory.
            return kept.clone() if kept.nbytes * 3 < kept.untyped_storage().nbytes() else kept

        if finished:
            self._keys, self._values, self._own_keys, self._own_values = map(shrunk, self._caches)
            self._mask = None if self._mask is None else self._mask[rows]
        if self.position == self._own_keys.shape[4]:
            more = max(_CACHE_GROWTH, self.position // 2)
            self._own_keys = F.pad(self._own_keys, (0, more))
            self._own_values = F.pad(self._own_values, (0, 0, 0, more))
        return finished

    @property
    def nbytes(self) -> int:
        return sum(cache.untyped_storage().nbytes() for cache in self._caches)

    @property
    def _caches(self) -> tuple[torch.Tensor, ...]:
        return self._keys, self._values, self._own_keys, self._own_values
