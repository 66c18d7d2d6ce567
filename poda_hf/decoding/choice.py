"""What a decoder needs of a target, and the choice that both decoders make."""

import math
from collections.abc import Sequence
from typing import Protocol

from poda_hf.errors import PodaError

# The stock limit is 20 tokens; this one holds a target in which every token is an entity.
FREE_TOKENS_PER_SOURCE_TOKEN = 8
NAN_OUTPUT = "the model's output is NaN: its weights are damaged, or it ran in fp16"


class Target(Protocol):
    source: tuple[int, ...]

    @property
    def allowed(self) -> Sequence[int]: ...

    def advance(self, token: int, log_probability: float) -> None: ...


def choose(target: Target, logits: Sequence[float]) -> int:
    """Writes the likeliest allowed token, given the allowed tokens' logits, and returns it."""
    best = max(logits)
    total = sum(math.exp(logit - best) for logit in logits)
    if math.isnan(total):
        raise PodaError(NAN_OUTPUT)
    token = target.allowed[logits.index(best)]
    target.advance(token, -math.log(total))
    return token
