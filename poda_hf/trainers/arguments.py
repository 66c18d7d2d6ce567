"""One dataclass defines the flags, the YAML keys and the Python arguments."""

import json
from dataclasses import dataclass, field
from typing import Any

import torch
from transformers import Seq2SeqTrainingArguments

from poda_hf.errors import PodaError
from poda_hf.models.hardware import default_device, has_fast_bf16
from poda_hf.trainers.methods import METHODS

BY_LABEL = ("label_wording", "known_names")
"""The settings that map labels to values."""


def option(default: Any, help: str, **metadata: Any) -> Any:
    return field(default=default, metadata={"help": help, **metadata})


def json_object(text: str, name: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except ValueError as error:
        raise PodaError(f"{name} is not JSON: {error}") from error
    if not isinstance(value, dict):
        raise PodaError(f"{name} must be a JSON object, of `key: value` pairs")
    return value


@dataclass
class PodaTrainingArguments(Seq2SeqTrainingArguments):
    method: str = option("poda", "The kind of model.", choices=list(METHODS))
    num_orders: int | None = option(
        None, "Orders of types to train on. Default: all for up to 4 types, else 20. 0 is the plain baseline."
    )
    use_instruction: bool = option(True, "Put 'Following the order: ...' before the sentence.")
    left_to_right_share: float = option(
        0.25, "Share of examples under 'from left to right'. With 0 it is one instruction among the others."
    )
    target_format: str = option("compact", "How entities are written.", choices=["compact", "brackets"])
    raw_labels: bool = option(False, "Write types as their labels (PER), not as words (person).")
    label_wording: dict | str | None = option(None, 'Your words for labels, as JSON: {"AE": "side effect"}.')
    swap_share: float = option(0.5, "Share of mentions that are swapped for another of their type.")
    crop_share: float = option(0.3, "Share of examples that are cut to a random run of words.")
    capitals_share: float = option(0.1, "Share of examples that are written in capitals.")
    list_share: float | None = option(
        None, "Share of examples that are a bare list of names. Default: 0.15 for poda and tagger, else 0."
    )
    lookalike_share: float | None = option(
        None, "Share of names swapped for ones that lookalike_model proposes. Default: 0.6 or 0, likewise."
    )
    lookalike_model: str | None = option(
        None, "A masked language model. Default: RoBERTa, if the backbone is one of the English defaults."
    )
    known_names: dict | str | None = option(None, 'More mentions to train on, as JSON: {"LOC": ["Oslo"]}.')
    respell_share: float | None = option(
        None,
        "Share of words that get other letters; fades past 200 sentences. Default: 0.15 for a tagger, else 0.",
    )
    cohesion: float = option(
        1.0, "tagger: weight of the loss that makes a word's pieces agree; fades likewise."
    )
    constrained: bool = option(True, "Predict only spans of the input, with known labels.")
    vote_orders: int = option(0, "Also predict under this many orders of types, and vote.")
    label_all_pieces: bool = option(True, "tagger: train on every piece of a word, not only on the first.")
    label_words: str = option(
        "names",
        "template_free: write each type's name, or its most frequent word, which the checkpoint then holds.",
        choices=["names", "frequent"],
    )
    alignment: str = option(
        "exact",
        "template_free: mark lengths where needed, or use the paper's rule.",
        choices=["exact", "paper"],
    )
    threshold: float = option(0.0, "The model's default for the least score of an entity.")
    lora_rank: int = option(32, "Rank of the LoRA adapters. 0 trains all weights.")
    dropout: float | None = option(0.0, "Dropout of a backbone that is loaded by name.")
    overwrite_output_dir: bool = option(False, "Replace a model that output_dir already holds.")
    widget_text: list[str] | None = option(
        None, "Sentences that the model card shows with their entities. Default: the package's samples."
    )
    language: list[str] | None = option(None, "The text's language codes for the model card, such as en.")
    hub_adapter_only: bool = option(False, "Push the LoRA adapter in place of the merged weights.")

    # Stock arguments whose defaults differ.
    learning_rate: float | None = option(None, "Peak rate. Default: by the method and lora_rank.")
    num_train_epochs: float = option(
        0.0, "Passes over every sentence under every instruction. Default: a step budget by the data's size."
    )
    warmup_steps: float = option(0.1, "Steps of warm-up, or their share if below 1.")
    bf16: bool | None = option(None, "Train in bfloat16. Default: where the hardware has it.")
    logging_steps: float = option(50, "Steps between log lines, or their share if below 1.")
    save_steps: float = option(100, "Steps between checkpoints, or their share if below 1.")
    save_total_limit: int | None = option(1, "Checkpoints to keep.")
    remove_unused_columns: bool = option(False, "Stays off: the collator reads whole records.")
    hub_private_repo: bool | None = option(True, "Whether a new repo on the Hub is private.")
    ddp_find_unused_parameters: bool | None = option(False, "Passed to DistributedDataParallel.")

    def __post_init__(self) -> None:
        if self.fp16 or self.fp16_full_eval:
            raise PodaError("T5 and mT5 overflow to NaN in fp16; use bf16 or fp32")
        self._check_values()
        for name in BY_LABEL:
            if isinstance(text := getattr(self, name), str):
                setattr(self, name, json_object(text, name))
        # Without use_cpu, CPU ranks would each train alone, and bf16 would be refused.
        self.use_cpu: bool = self.use_cpu or not torch.accelerator.is_available()
        if self.bf16 is None:
            self.bf16 = has_fast_bf16(torch.device("cpu") if self.use_cpu else default_device())
        method = METHODS[self.method]
        if self.learning_rate is None:
            self.learning_rate = method.lora_rate if self.lora_rank else method.full_rate
        for name in ("respell_share", "list_share", "lookalike_share"):
            if getattr(self, name) is None:
                setattr(self, name, getattr(method, name))
        self.remove_unused_columns = False
        if self.load_best_model_at_end:
            self.metric_for_best_model: str = self.metric_for_best_model or "f1"
        super().__post_init__()

    def by_label(self, name: str, labels: list[str]) -> dict[str, Any]:
        """One of the settings `BY_LABEL`, which must name no other labels than these."""
        given = getattr(self, name) or {}
        if unknown := given.keys() - set(labels):
            raise PodaError(f"{name} names {sorted(unknown)}, but the data's labels are {labels}")
        return dict(given)

    def _check_values(self) -> None:
        for name, option in PodaTrainingArguments.__dataclass_fields__.items():
            value, choices = getattr(self, name), option.metadata.get("choices")
            if name in PodaTrainingArguments.__annotations__ and choices and value not in choices:
                raise PodaError(f"{name} is {value!r}; choose from {', '.join(choices)}")
            if (name.endswith("_share") or name == "threshold") and not 0 <= (value or 0) <= 1:
                raise PodaError(f"{name} is {value}; it must be from 0 to 1")
            if name in ("lora_rank", "vote_orders", "cohesion") and value < 0:
                raise PodaError(f"{name} is {value}; it must be 0 or more")
        if not self.constrained and self.method != "poda":
            raise PodaError(f"a {self.method} model always predicts under its constraints")
