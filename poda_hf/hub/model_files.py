"""Which of a model's files are uploaded, and what is struck from them first."""

import json
import re
from pathlib import Path
from typing import Any

from poda_hf.errors import PodaError
from poda_hf.extraction.loading import load_extractor
from poda_hf.hub.staging import link_or_copy
from poda_hf.models.checkpoint import (
    ADAPTER_FILES,
    ADAPTER_FOLDER,
    JUDGE_FOLDER,
    JUDGE_HEAD,
    SETTINGS_FILES,
    WEIGHT_FILES,
    matching,
)
from poda_hf.models.config import MEMBERS_FOLDER, CommitteeConfig, load_config
from poda_hf.models.facts import hub_id

# A backbone's own settings are handed down, with the places that it was read from and the code that it names.
_INHERITED = ("config.json", "generation_config.json", "tokenizer_config.json")
_LOCAL_KEY = re.compile(r".*(name_or_path|_file|_dir|_path)|token|use_auth_token|auto_map|custom_pipelines")
_ABSOLUTE_PATH = re.compile(r"(~|[A-Za-z]:)?[/\\].+[/\\].")


def stage_model_files(source: Path, folder: Path, *, adapter_only: bool) -> None:
    """With `adapter_only`, a committee's member that has no adapter goes whole."""
    if adapter_only:
        check_adapters(source)
    _stage(source, folder, adapter_only)


def check_adapters(source: Path) -> None:
    adapters = list(filter(None, map(_adapter_of, _models_in(source))))
    if not adapters:
        raise PodaError(f"{source} has no adapter to push alone: that takes a model trained with lora_rank")
    for adapter in adapters:
        check_backbone(_read(adapter / ADAPTER_FILES[0]).get("base_model_name_or_path"))


def check_backbone(name: str | None) -> None:
    if not hub_id(name):
        raise PodaError(f"an adapter alone is of no use without {name}, which is not on the Hub")


def _models_in(source: Path) -> list[Path]:
    return [model for member in _members_of(source) for model in _models_in(source / member)] or [source]


def _members_of(source: Path) -> list[Path]:
    config = load_config(source)
    names = config.members if isinstance(config, CommitteeConfig) else []
    return [Path(MEMBERS_FOLDER, name) for name in names]


def _adapter_of(model: Path) -> Path | None:
    places = (model, model / ADAPTER_FOLDER)
    return next((place for place in places if all((place / name).is_file() for name in ADAPTER_FILES)), None)


def _stage(source: Path, folder: Path, adapter_only: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    members, adapter = _members_of(source), _adapter_of(source)
    for member in members:
        _stage(source / member, folder / member, adapter_only)
    files = matching(source, SETTINGS_FILES)
    if adapter and adapter_only:
        files += matching(adapter, ADAPTER_FILES)
    elif adapter == source:  # A step checkpoint, whose weights have yet to be merged.
        load_extractor(source, device="cpu", precision="fp32").write(folder)
    elif weights := matching(source, WEIGHT_FILES):
        files += weights
    elif not members:
        raise PodaError(f"{source} has no model.safetensors")
    _copy(files, folder)
    if isinstance(config := load_config(source), CommitteeConfig) and config.judge_weight:
        weights_too = not (adapter_only and config.judge_backbone)
        names = (*SETTINGS_FILES, JUDGE_HEAD, *(WEIGHT_FILES if weights_too else ()))
        (folder / JUDGE_FOLDER).mkdir()
        _copy(matching(source / JUDGE_FOLDER, names), folder / JUDGE_FOLDER)


def _copy(files: list[Path], folder: Path) -> None:
    for file in files:
        if file.suffix == ".safetensors":
            link_or_copy(file, folder / file.name)
        elif not (folder / file.name).exists():
            (folder / file.name).write_bytes(file.read_bytes())
    for file in matching(folder, _INHERITED):
        if (cleaned := _without_local(settings := _read(file))) != settings:
            file.write_text(json.dumps(cleaned, indent=2) + "\n", encoding="utf-8")


def _without_local(settings: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _without_local(value) if isinstance(value, dict) and "label" not in key else value
        for key, value in settings.items()
        if not _LOCAL_KEY.fullmatch(key) and not (isinstance(value, str) and _ABSOLUTE_PATH.match(value))
    }


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise PodaError(f"{path} is damaged: {error}") from error
