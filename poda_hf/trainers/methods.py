"""The methods, and the defaults in which they differ."""

import math
from typing import NamedTuple

_FEW_SENTENCES = 200


class Method(NamedTuple):
    backbone: str
    multilingual_backbone: str | None  # For text that the first backbone cannot read.
    lora_rate: float
    full_rate: float
    effort: float  # Its steps, as a multiple of the usual number.
    list_share: float = 0.0
    lookalike_share: float = 0.0
    respell_share: float = 0.0

    def step_budget(self, sentences: int) -> int:
        """More data earns more steps, though fewer passes over each sentence."""
        return 10 * round(self.effort * (10 + 6 * math.sqrt(sentences)))


METHODS = {
    "poda": Method("google-t5/t5-base", "google/mt5-base", 1e-3, 1e-4, 1.0, 0.15, 0.6),
    "pointer": Method("facebook/bart-base", None, 5e-4, 5e-5, 0.55),
    "template_free": Method("google/flan-t5-base", "google/mt5-base", 1e-3, 1e-4, 0.55),
    "tagger": Method(
        "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base", 5e-4, 5e-5, 0.5, 0.15, 0.6, 0.15
    ),
}


def scarcity(sentences: int) -> float:
    """From 1 down to 0. It fades what makes up for a lack of data, and would only hold a large set back."""
    return min(_FEW_SENTENCES / sentences, 1.0)
