"""LoRA adapters: adding them to a backbone, and opening a folder that holds one in place of whole weights."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, PeftConfig, PeftModel, get_peft_model
from peft.tuners.lora import LoraLayer

from poda_hf.errors import PodaError
from poda_hf.models.backbones import load_model_config


def with_adapter(model: Any, rank: int, *, new_modules: Sequence[str] = ()) -> Any:
    """`new_modules` are those that the backbone lacks, which train in full."""
    # The output head stays frozen: BART's is tied to its embeddings, and a trained copy is lost on reload.
    targets = [
        name
        for name, module in model.named_modules()
        if isinstance(module, torch.nn.Linear) and name.split(".")[0] not in ("lm_head", *new_modules)
    ]
    lora = LoraConfig(
        r=rank, lora_alpha=rank, target_modules=targets, modules_to_save=list(new_modules) or None
    )
    for name in new_modules:
        model.get_submodule(name).float()
    model = get_peft_model(model, lora)
    for layer in model.modules():
        # peft would cast each input to fp32, and autocast would cast it back.
        if isinstance(layer, LoraLayer):
            layer.cast_input_dtype_enabled = False
    return model


def write_adapter(folder: Path, model: Any) -> None:
    # Left to decide about the embeddings, peft would ask the Hub.
    model.save_pretrained(folder, save_embedding_layers=False)
    (folder / "README.md").unlink(missing_ok=True)  # A blank form.


def load_adapted(model_class: Any, folder: Path, **backbone_options: Any) -> Any:
    """The adapter in `folder`, merged into the backbone that it names."""
    if not (folder / "adapter_model.safetensors").is_file():
        raise PodaError(f"{folder} has no adapter_model.safetensors")
    backbone = model_class.from_pretrained(
        PeftConfig.from_pretrained(str(folder)).base_model_name_or_path,
        config=load_model_config(folder),
        dtype=torch.float32,
        ignore_mismatched_sizes=True,
        trust_remote_code=False,
        **backbone_options,
    )
    return PeftModel.from_pretrained(backbone, str(folder)).merge_and_unload()
