"""Greedy decoding under a target's constraints: a fast decoder for T5, and a plain one for any backbone."""

from typing import Any

from poda_hf.decoding.fast import FastDecoder
from poda_hf.decoding.reference import ReferenceDecoder
from poda_hf.models.checkpoint import T5_FAMILY


def make_decoder(model: Any, precision: str) -> FastDecoder | ReferenceDecoder:
    return FastDecoder(model, precision) if model.config.model_type in T5_FAMILY else ReferenceDecoder(model)
