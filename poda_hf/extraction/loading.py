"""Opening a trained model."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from poda_hf.decoding.linear import resolve_precision
from poda_hf.decoding.reference import ReferenceDecoder
from poda_hf.decoding.t5 import activation_dtype
from poda_hf.extraction.base import Extractor
from poda_hf.extraction.poda import PodaExtractor
from poda_hf.models.checkpoint import load_generator, load_tokenizer
from poda_hf.models.config import PodaConfig
from poda_hf.models.hardware import default_device


def load_extractor(
    model: str | Path,
    *,
    device: str | int | torch.device | None = None,
    precision: str = "auto",
    constrained: bool | None = None,
    **hub_options: Any,
) -> Extractor:
    """`model` is a folder or a Hub id. `hub_options` are those of `from_pretrained`, such as `revision`."""
    config = PodaConfig.load(model, **hub_options)
    if constrained is not None:
        config = replace(config, constrained=constrained)
    device = default_device() if device is None else torch.device("cpu" if device == -1 else device)
    precision = resolve_precision(precision, device)
    generator = load_generator(model, **hub_options).to(device)
    extractor = PodaExtractor(generator, load_tokenizer(model, **hub_options), config, precision=precision)
    if isinstance(extractor.decoder, ReferenceDecoder):  # The fast decoder has converted the weights itself.
        generator.to(activation_dtype(precision))
    return extractor
