"""Saving a trained model, so that a folder holds the old model or the new one and never a mixture."""

import copy
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from poda_hf.models.config import CONFIG_NAME, MEMBERS_FOLDER, ModelConfig

ADAPTER_FOLDER = "adapter"

# What a saved model of any method is made of, apart from its card.
MODEL_FILES = (
    CONFIG_NAME,
    "config.json",
    "generation_config.json",
    "model*.safetensors",
    "model.safetensors.index.json",
    "adapter_config.json",
    "adapter_model.safetensors",
    "tokenizer.json",
    "tokenizer_config.json",
    ADAPTER_FOLDER,
    MEMBERS_FOLDER,
)


def merged(model: Any, dtype: Any = None) -> Any:
    """The model with its adapter folded in. The original is left as it was, free to train on."""
    return copy.deepcopy(model).to(dtype=dtype).merge_and_unload()


def holds_model(folder: str | Path) -> bool:
    patterns = (*MODEL_FILES, "checkpoint-*")
    return any(any(Path(folder).glob(pattern)) for pattern in patterns)


def copy_model(source: Path, destination: Path) -> None:
    """The model alone, without whatever else its folder holds."""
    destination.mkdir(parents=True, exist_ok=True)
    for path in (path for pattern in MODEL_FILES for path in source.glob(pattern)):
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
        for pattern in MODEL_FILES if (folder / CONFIG_NAME).exists() else ():
            for stale in folder.glob(pattern):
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
