"""What a result depends on: its settings, data, code and machine."""

import hashlib
import json
import platform
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

import poda_hf
from poda_hf.spans import Record, in_reading_order

_LIBRARIES = ("torch", "transformers", "tokenizers", "accelerate", "peft", "datasets")
# They say how a run is watched and saved on its way, and change no weight.
_HOUSEKEEPING = (
    "disable_tqdm",
    "logging_",
    "save_",
    "output_dir",
    "overwrite_output_dir",
    "resume_from_",
    "stages_dir",
)
# The data is hashed apart, so neither where it came from nor the code that read it need be.
_OF_THE_SOURCE = ("train_file", "unlabeled_file", "dataset_", "format", "encoding")
_NOT_OF_THE_MODEL = (
    "builder",
    "cards",
    "checking",
    "cli",
    "demo",
    "hub",
    "metric",
    "readers",
    "reports",
    "studies",
)


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:12]


def decisive(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that can change a result."""
    return {
        key: value for key, value in settings.items() if not key.startswith(_HOUSEKEEPING + _OF_THE_SOURCE)
    }


def data_digest(*splits: Iterable[Record] | None) -> str:
    return digest(*(None if split is None else list(map(_content, split)) for split in splits))


def _content(record: Record) -> list[Any]:
    entities = in_reading_order(record.get("entities", ()))
    spans = [[one["start"], one["end"], one["label"], one.get("fragments")] for one in entities]
    return [record["text"], spans, record.get("language")]


@cache
def code_digest() -> str:
    """Of the code that trains and predicts. Defaults live there, and can change within a version."""
    root = Path(poda_hf.__file__).parent
    names = sorted(path.relative_to(root).as_posix() for path in root.rglob("*.py"))
    kept = [name for name in names if not name.startswith(_NOT_OF_THE_MODEL)]
    return digest([(root / name).read_text(encoding="utf-8") for name in kept])


def versions() -> dict[str, str]:
    own = {"python": platform.python_version(), "poda-hf": poda_hf.__version__}
    return own | {name: version(name) for name in _LIBRARIES}


def hardware(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    name = torch.cpu.get_capabilities().get("cpu_name") or platform.machine()
    return f"{name}, threads: {torch.get_num_threads()}"
