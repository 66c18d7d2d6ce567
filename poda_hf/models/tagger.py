"""The tagger: a stock token classifier, with a tokenizer that keeps to the places where mentions end."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers
from transformers import AutoModelForTokenClassification, PreTrainedTokenizerFast

from poda_hf.errors import PodaError
from poda_hf.models.backbones import load_model_config
from poda_hf.words import UNSPACED

logger = logging.getLogger(__name__)

_MARK = r"[!-/:-@\[-`{-~]"
_IN_A_WORD = "(?<=[^▁Ġ])"  # SentencePiece and byte-level BPE write a space as these.
_WORD_EDGES = [
    f"{_IN_A_WORD}{UNSPACED}",
    f"(?<={UNSPACED})\\P{{M}}",
    f"{_IN_A_WORD}{_MARK}",
    f"(?<={_MARK})(?<!').",
]
_PART_EDGES = [*_WORD_EDGES, "(?<=[0-9])[A-Za-z]", "(?<=[A-Za-z])[0-9]"]
_EDGES = {"word": _WORD_EDGES, "part": _PART_EDGES, "character": [*_PART_EDGES, f"{_IN_A_WORD}\\p{{Hangul}}"]}
_REWRITES = {
    r"[\s\p{Cc}][\s\p{Cc}\p{Cf}]*": " ",
    r"(?<=\p{Cf})\p{Cf}+": "",
    # Tokenised corpora and raw text must look alike: `( Leeds ) ,` becomes `(Leeds),`.
    r" (?=[.,;:!?)\]%](?![0-9])|['’][sS]\b)|(?<=[(\[]) ": "",
}


def load_tagger(name: str | Path, classes: Sequence[str], *, dtype: Any, dropout: float | None) -> Any:
    config = load_model_config(name, dropout=dropout)
    config.id2label = dict(enumerate(classes))
    config.label2id = {tag: index for index, tag in enumerate(classes)}
    # The library's table of missing and unused weights reads like a failure, though a new head is the point.
    (loader := logging.getLogger("transformers.modeling_utils")).addFilter(_is_no_load_report)
    try:
        model, report = AutoModelForTokenClassification.from_pretrained(
            name,
            config=config,
            dtype=dtype,
            ignore_mismatched_sizes=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    except ValueError as error:
        raise PodaError(f"{name} cannot be a tagger; name an encoder such as RoBERTa, or a T5") from error
    finally:
        loader.removeFilter(_is_no_load_report)
    new = {*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])}
    if untrained := sorted(key for key in new if not key.startswith("classifier.")):
        logger.warning(
            "%s lacks %d weights, such as %s; they start at random", name, len(untrained), untrained[0]
        )
    return model


def _is_no_load_report(record: logging.LogRecord) -> bool:
    return "LOAD REPORT" not in record.getMessage()


def tagging_tokenizer(tokenizer: Any, granularity: str) -> Any:
    """The backbone's tokenizer, but no token straddles a place where a mention may end, as `),` and `北京市` do.

    The rules are saved in tokenizer.json, so the stock pipeline reads a text exactly as ours does.
    """
    settings = json.loads(tokenizer.backend_tokenizer.to_str())
    for step in (settings["pre_tokenizer"], settings["post_processor"]):
        if step and "add_prefix_space" in step:  # RoBERTa's first word is to be read as any other.
            step["add_prefix_space"] = True
    backend = Tokenizer.from_str(json.dumps(settings))
    backend.no_truncation()
    backend.no_padding()
    rewrites = [normalizers.Replace(Regex(pattern), text) for pattern, text in _REWRITES.items()]
    backend.normalizer = normalizers.Sequence([*filter(_is_set, [backend.normalizer]), *rewrites])
    split = pre_tokenizers.Split(Regex("|".join(_EDGES[granularity])), "merged_with_next")
    backend.pre_tokenizer = pre_tokenizers.Sequence([*filter(_is_set, [backend.pre_tokenizer]), split])
    # A backbone's own class would rebuild its tokenizer on loading, without these rules.
    return PreTrainedTokenizerFast(
        tokenizer_object=backend,
        model_max_length=tokenizer.model_max_length,
        model_input_names=["input_ids", "attention_mask"],
        **tokenizer.special_tokens_map,
    )


def _is_set(step: object) -> bool:
    return step is not None
