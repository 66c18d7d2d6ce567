"""What a decoder needs of a target, and the choice that both decoders make."""

import math
from collections.abc import Sequence
from typing import Protocol

from poda_hf.errors import PodaError


class Target(Protocol):
    source: tuple[int, ...]

    @property
    def allowed(self) -> list[int]: ...

    def advance(self, token: int, log_probability: float) -> None: ...


def choose(target: Target, logits: Sequence[float]) -> int:
    """Writes the likeliest allowed token, given the allowed tokens' logits, and returns it."""
    best = max(logits)
    total = sum(math.exp(logit - best) for logit in logits)
    if math.isnan(total):
        raise PodaError("the model's output is NaN: its weights are damaged, or it ran in fp16")
    token = target.allowed[logits.index(best)]
    target.advance(token, -math.log(total))
    return token
