"""Greedy generation with no constraints on the fast decoder, where a target that loops holds up no other."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from poda_hf.decoding.choice import FREE_TOKENS_PER_SOURCE_TOKEN, NAN_OUTPUT, Target
from poda_hf.decoding.fast import FastDecoder
from poda_hf.decoding.linear import make_linear
from poda_hf.errors import PodaError


class _FreeTarget:
    def __init__(self, source: Sequence[int], config: Any) -> None:
        self.source = tuple(source)
        self.tokens: list[int] = []
        self.allowed: Sequence[int] = range(config.vocab_size)
        self._end = config.eos_token_id
        self._longest = FREE_TOKENS_PER_SOURCE_TOKEN * len(source) - 1  # The start token counts.

    def advance(self, token: int, log_probability: float) -> None:
        if token != self._end:
            self.tokens.append(token)
        if token == self._end or len(self.tokens) == self._longest:
            self.allowed = ()


class FreeDecoder(FastDecoder):
    @torch.inference_mode()
    def __init__(self, model: Any, precision: str) -> None:
        super().__init__(model, precision)
        self._config = model.config
        self._all_logits = make_linear(self._head, precision)

    def generate(
        self, sources: Sequence[Sequence[int]], progress: Callable[[int], object] = int
    ) -> list[list[int]]:
        targets = [_FreeTarget(source, self._config) for source in sources]
        self.decode(targets, progress)
        return [target.tokens for target in targets]

    def _choose(self, targets: Sequence[Target], states: torch.Tensor) -> list[int]:
        if states.isnan().any():
            raise PodaError(NAN_OUTPUT)
        tokens = self._all_logits(states.to(self._input_dtype)).argmax(1).tolist()
        for target, token in zip(targets, tokens, strict=True):
            target.advance(token, 0.0)
        return tokens
