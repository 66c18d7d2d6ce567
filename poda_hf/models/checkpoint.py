"""Saving a trained model, so that a folder holds the old model or the new one and never a mixture."""

import copy
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from poda_hf.models.config import CONFIG_NAME, MEMBERS_FOLDER, ModelConfig
from poda_hf.models.facts import FACTS_NAME

ADAPTER_FOLDER = "adapter"
JUDGE_FOLDER = "type_judge"
JUDGE_HEAD = "head.safetensors"

SETTINGS_FILES = (
    CONFIG_NAME,
    FACTS_NAME,
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
)
WEIGHT_FILES = ("model.safetensors", "model-*-of-*.safetensors", "model.safetensors.index.json")
ADAPTER_FILES = ("adapter_config.json", "adapter_model.safetensors")
_FILES = (*SETTINGS_FILES, *WEIGHT_FILES, *ADAPTER_FILES)

# What a saved model of any method is made of, apart from its card.
MODEL_FILES = (*_FILES, ADAPTER_FOLDER, MEMBERS_FOLDER, JUDGE_FOLDER)
# The same in a repo, where `*` also matches `/`. All of it is JSON or safetensors.
REPO_FILES = (
    *_FILES,
    *(
        f"{folder}/{name}"
        for folder in (f"{MEMBERS_FOLDER}/*", JUDGE_FOLDER)
        for name in (*_FILES, JUDGE_HEAD)
    ),
)


def matching(folder: Path, patterns: Iterable[str]) -> list[Path]:
    return [path for pattern in patterns for path in folder.glob(pattern)]


def merged(model: Any, dtype: Any = None) -> Any:
    """The model with its adapter folded in. The original is left as it was, free to train on."""
    return copy.deepcopy(model).to(dtype=dtype).merge_and_unload()


def holds_model(folder: str | Path) -> bool:
    return bool(matching(Path(folder), (*MODEL_FILES, "checkpoint-*")))


def copy_model(source: Path, destination: Path) -> None:
    """The model alone, without whatever else its folder holds."""
    destination.mkdir(parents=True, exist_ok=True)
    for path in matching(source, MODEL_FILES):
        (shutil.copytree if path.is_dir() else shutil.copyfile)(path, destination / path.name)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def replacing_model(folder: str | Path) -> Iterator[Path]:
    """Yields a folder to write in. Only once that has gone well does its content replace the earlier model."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".saving-") as staging:
        yield Path(staging)
        for stale in matching(folder, MODEL_FILES) if (folder / CONFIG_NAME).exists() else ():
            remove(stale)
        for file in sorted(Path(staging).iterdir(), key=lambda file: file.name == CONFIG_NAME):
            file.replace(folder / file.name)


def write_model(folder: Path, model: Any, tokenizer: Any, config: ModelConfig) -> None:
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    config.save(folder)
    head = model.get_output_embeddings()
    if head is not None and head.weight is not model.get_input_embeddings().weight:
        # transformers 5 calls Flan-T5's separate head tied, and older readers would overwrite it.
        path = folder / "config.json"
        path.write_text(json.dumps({**json.loads(path.read_bytes()), "tie_word_embeddings": False}, indent=2))
