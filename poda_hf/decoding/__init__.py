"""From a model's outputs to valid targets: a fast decoder for T5, a plain one for any generator, and Viterbi."""

from typing import Any

from poda_hf.decoding.fast import FastDecoder
from poda_hf.decoding.free import FreeDecoder
from poda_hf.decoding.packed_model import packed_model
from poda_hf.decoding.reference import ReferenceDecoder
from poda_hf.models.backbones import T5_FAMILY


def make_decoder(model: Any, precision: str, *, free: bool = False) -> FastDecoder | ReferenceDecoder:
    """With `free`, one that can `generate` with no constraints."""
    if model.config.model_type in T5_FAMILY:
        return (FreeDecoder if free else FastDecoder)(model, precision)
    return ReferenceDecoder(packed_model(model, precision))
