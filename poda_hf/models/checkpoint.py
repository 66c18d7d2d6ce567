"""Loading backbones, and saving them as stock checkpoints."""

import copy
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer

from poda_hf.errors import PodaError
from poda_hf.models.config import CONFIG_NAME, PodaConfig

T5_FAMILY = ("t5", "mt5")

_MODEL_FILES = (CONFIG_NAME, "config.json", "adapter_config.json", "*.safetensors", "checkpoint-*")


def load_generator(
    name: str | Path, *, dtype: Any = "auto", dropout: float | None = None, **hub_options: Any
) -> Any:
    if Path(name, "adapter_config.json").is_file():  # A step checkpoint of a LoRA run.
        from peft import AutoPeftModelForSeq2SeqLM  # Slow to import, and finished models do not need it.

        return AutoPeftModelForSeq2SeqLM.from_pretrained(name, dtype=dtype).merge_and_unload()
    config = AutoConfig.from_pretrained(name, trust_remote_code=False, **hub_options)
    if not config.is_encoder_decoder:
        raise PodaError(f"{name} is not an encoder-decoder; PODA needs one, such as T5, mT5 or BART")
    for setting in ("dropout_rate", "dropout", "attention_dropout", "activation_dropout"):
        if dropout is not None and hasattr(config, setting):
            setattr(config, setting, dropout)
    return AutoModelForSeq2SeqLM.from_pretrained(
        name, config=config, dtype=dtype, trust_remote_code=False, **hub_options
    )


def load_tokenizer(name: str | Path, **hub_options: Any) -> Any:
    return AutoTokenizer.from_pretrained(name, trust_remote_code=False, **hub_options)


def merged(model: Any) -> Any:
    """The model with any adapter folded in. The original is left as it was, free to train on."""
    return copy.deepcopy(model).merge_and_unload() if hasattr(model, "merge_and_unload") else model


def holds_model(folder: str | Path) -> bool:
    return any(any(Path(folder).glob(pattern)) for pattern in _MODEL_FILES)


def save_checkpoint(folder: str | Path, model: Any, tokenizer: Any, config: PodaConfig) -> None:
    """Writes everything aside first, so a save that fails leaves an earlier model whole."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".saving-") as staging:
        model.save_pretrained(staging)
        tokenizer.save_pretrained(staging)
        config.save(staging)
        if model.get_output_embeddings().weight is not model.get_input_embeddings().weight:
            # transformers 5 calls Flan-T5's separate head tied, and older readers would overwrite it.
            path = Path(staging, "config.json")
            path.write_text(
                json.dumps({**json.loads(path.read_bytes()), "tie_word_embeddings": False}, indent=2)
            )
        for file in sorted(Path(staging).iterdir(), key=lambda file: file.name == CONFIG_NAME):
            file.replace(Path(folder, file.name))
