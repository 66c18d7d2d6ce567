"""Loading pretrained and trained models. Code that a repository ships is never run."""

from pathlib import Path
from typing import Any

from transformers import (
    MODEL_FOR_MASKED_LM_MAPPING,
    AutoConfig,
    AutoModelForMaskedLM,
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
)

from poda_hf.errors import PodaError

T5_FAMILY = ("t5", "mt5")

_DROPOUTS = (
    "dropout_rate",
    "dropout",
    "attention_dropout",
    "activation_dropout",
    "hidden_dropout_prob",
    "attention_probs_dropout_prob",
    "classifier_dropout",
    "classifier_dropout_prob",
)


def load_model_config(name: str | Path, *, dropout: float | None = None, **options: Any) -> Any:
    try:
        config = AutoConfig.from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        raise PodaError(f"cannot load the model {name}: {str(error).splitlines()[0]}") from error
    for setting in _DROPOUTS:
        if dropout is not None and hasattr(config, setting):
            setattr(config, setting, dropout)
    return config


def load_generator(
    name: str | Path, *, dtype: Any = "auto", dropout: float | None = None, **options: Any
) -> Any:
    config = load_model_config(name, dropout=dropout, **options)
    if not config.is_encoder_decoder:
        raise PodaError(
            f"{name} is not an encoder-decoder such as T5, mT5 or BART; it suits `--method tagger`"
        )
    return AutoModelForSeq2SeqLM.from_pretrained(
        name, config=config, dtype=dtype, trust_remote_code=False, **options
    )


def _masked_model_config(name: str | Path) -> Any:
    config = load_model_config(name)
    if type(config) not in MODEL_FOR_MASKED_LM_MAPPING or config.is_encoder_decoder:
        raise PodaError(f"{name} is not a masked language model such as RoBERTa")
    return config


def load_masked_model(name: str | Path, config: Any = None, **options: Any) -> Any:
    model, report = AutoModelForMaskedLM.from_pretrained(
        name,
        config=config or _masked_model_config(name),
        trust_remote_code=False,
        output_loading_info=True,
        **options,
    )
    if report["missing_keys"]:  # They would be random, and so would its answers.
        raise PodaError(f"{name} was saved without the head that fills in masked words")
    return model


def load_tokenizer(name: str | Path, **options: Any) -> Any:
    return AutoTokenizer.from_pretrained(name, trust_remote_code=False, **options)
