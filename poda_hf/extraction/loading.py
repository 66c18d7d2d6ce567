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
from poda_hf.extraction.judge import Judge
from poda_hf.extraction.tagger import TaggerExtractor
from poda_hf.models.backbones import load_tokenizer
from poda_hf.models.checkpoint import ADAPTER_FOLDER, JUDGE_FOLDER, REPO_FILES
from poda_hf.models.config import MEMBERS_FOLDER, CommitteeConfig, ModelConfig, load_config
from poda_hf.models.hardware import default_device
from poda_hf.models.pointer import BartPointer

_CLASSES: dict[str, tuple[Any, Any]] = {
    "poda": (AutoModelForSeq2SeqLM, PodaExtractor),
    "pointer": (BartPointer, PointerExtractor),
    "template_free": (AutoModelForSeq2SeqLM, TemplateFreeExtractor),
    "tagger": (AutoModelForTokenClassification, TaggerExtractor),
}
_OF_ANY_REPO = ("token", "cache_dir", "local_files_only")


def load_extractor(model: str | Path, **options: Any) -> Extractor:
    """The options are those of `open_model`."""
    return open_model(model, **options)[0]


def open_model(
    model: str | Path,
    *,
    device: str | int | torch.device | None = None,
    precision: str = "auto",
    constrained: bool | None = None,
    vote_orders: int | None = None,
    voting: str | None = None,
    **hub_options: Any,
) -> tuple[Extractor, Path]:
    """The model in a folder or under a Hub id, and the folder that it was read from.

    `hub_options` are those of `snapshot_download`, such as `revision`.
    """
    overrides = {"constrained": constrained, "vote_orders": vote_orders, "voting": voting}
    _overridden(load_config(model, **hub_options), **overrides)  # Refuses a newer format before its weights.
    try:
        device = default_device() if device is None else torch.device("cpu" if device == -1 else device)
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError) as error:
        raise PodaError(f"cannot use the device {device}: {str(error).splitlines()[0]}") from error
    precision = resolve_precision(precision, device)
    folder = Path(model)
    backbone_options = {name: hub_options[name] for name in _OF_ANY_REPO if name in hub_options}
    if not folder.exists():
        folder = _download(str(model), hub_options)
        backbone_options["use_safetensors"] = True  # A stranger's adapter may name any backbone.

    def opened(place: Path, config: ModelConfig) -> Extractor:
        if isinstance(config, CommitteeConfig):
            places = (place / MEMBERS_FOLDER / name for name in config.members)
            members = [opened(member, load_config(member)) for member in places]
            if not config.judge_weight:
                return CommitteeExtractor(members, config)
            judge = Judge.load(
                place / JUDGE_FOLDER,
                config.judge_backbone,
                device=device,
                precision=precision,
                **backbone_options,
            )
            return CommitteeExtractor(members, config, judge)
        weights = _load_weights(place, config.method, backbone_options).to(device)
        return make_extractor(weights, load_tokenizer(place), config, precision=precision)

    return opened(folder, _overridden(load_config(folder), **overrides)), folder


def make_extractor(model: Any, tokenizer: Any, config: ModelConfig, *, precision: str) -> Extractor:
    return _CLASSES[config.method][1](model, tokenizer, config, precision=precision)


def _overridden(config: ModelConfig, **settings: Any) -> ModelConfig:
    given = {name: value for name, value in settings.items() if value is not None}
    if foreign := given.keys() - {field.name for field in fields(config)}:
        raise PodaError(f"a {config.method} model has no setting {', '.join(sorted(foreign))}")
    return replace(config, **given)


def _download(repo_id: str, hub_options: dict[str, Any]) -> Path:
    """Only what inference reads, so that no code and no pickle of the repo's is even on the disk."""
    spare_adapters = f"{MEMBERS_FOLDER}/*/{ADAPTER_FOLDER}/*"
    try:
        return Path(
            snapshot_download(
                repo_id, allow_patterns=list(REPO_FILES), ignore_patterns=spare_adapters, **hub_options
            )
        )
    except Exception as error:  # A cut connection raises the transport's own errors.
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise PodaError(f"cannot download {repo_id}: {reason}") from error


def _load_weights(folder: Path, method: str, backbone_options: dict[str, Any]) -> Any:
    if (folder / "adapter_config.json").is_file():
        from poda_hf.models.adapters import (
            load_adapted,
        )  # peft is slow to import, and merged models do without.

        return load_adapted(_CLASSES[method][0], folder, **backbone_options)
    return _CLASSES[method][0].from_pretrained(
        folder, dtype="auto", use_safetensors=True, trust_remote_code=False
    )
