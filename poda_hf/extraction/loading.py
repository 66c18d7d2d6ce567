"""Opening a trained model of any method."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import snapshot_download
from transformers import AutoModelForSeq2SeqLM, AutoModelForTokenClassification

from poda_hf.decoding.linear import resolve_precision
from poda_hf.errors import PodaError
from poda_hf.extraction.base import Extractor
from poda_hf.extraction.committee import CommitteeExtractor
from poda_hf.extraction.generators import PodaExtractor, PointerExtractor, TemplateFreeExtractor
from poda_hf.extraction.tagger import TaggerExtractor
from poda_hf.models.backbones import load_tokenizer
from poda_hf.models.config import MEMBERS_FOLDER, CommitteeConfig, ModelConfig, load_config
from poda_hf.models.hardware import default_device
from poda_hf.models.pointer import BartPointer

_CLASSES: dict[str, tuple[Any, Any]] = {
    "poda": (AutoModelForSeq2SeqLM, PodaExtractor),
    "pointer": (BartPointer, PointerExtractor),
    "template_free": (AutoModelForSeq2SeqLM, TemplateFreeExtractor),
    "tagger": (AutoModelForTokenClassification, TaggerExtractor),
}


def load_extractor(
    model: str | Path,
    *,
    device: str | int | torch.device | None = None,
    precision: str = "auto",
    constrained: bool | None = None,
    vote_orders: int | None = None,
    voting: str | None = None,
    **hub_options: Any,
) -> Extractor:
    """`model` is a folder or a Hub id. `hub_options` are those of `snapshot_download`, such as `revision`."""
    config = _overridden(
        load_config(model, **hub_options), constrained=constrained, vote_orders=vote_orders, voting=voting
    )
    folder = Path(model if Path(model).exists() else snapshot_download(str(model), **hub_options))
    try:
        device = default_device() if device is None else torch.device("cpu" if device == -1 else device)
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError) as error:
        raise PodaError(f"cannot use the device {device}: {str(error).splitlines()[0]}") from error
    precision = resolve_precision(precision, device)
    if isinstance(config, CommitteeConfig):
        places = (folder / MEMBERS_FOLDER / name for name in config.members)
        return CommitteeExtractor(
            [load_extractor(p, device=device, precision=precision) for p in places], config
        )
    weights = _load_weights(folder, config.method).to(device)
    return make_extractor(weights, load_tokenizer(folder), config, precision=precision)


def make_extractor(model: Any, tokenizer: Any, config: ModelConfig, *, precision: str) -> Extractor:
    return _CLASSES[config.method][1](model, tokenizer, config, precision=precision)


def _overridden(config: ModelConfig, **settings: Any) -> ModelConfig:
    given = {name: value for name, value in settings.items() if value is not None}
    if foreign := given.keys() - {field.name for field in fields(config)}:
        raise PodaError(f"a {config.method} model has no setting {', '.join(sorted(foreign))}")
    return replace(config, **given)


def _load_weights(folder: Path, method: str) -> Any:
    if (folder / "adapter_config.json").is_file():
        from poda_hf.models.adapters import (
            load_adapted,
        )  # peft is slow to import, and merged models do without.

        return load_adapted(_CLASSES[method][0], folder)
    return _CLASSES[method][0].from_pretrained(
        folder, dtype="auto", use_safetensors=True, trust_remote_code=False
    )
