"""The backbone, and the committee, that suit a set of records."""

import logging
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from poda_hf.errors import PodaError
from poda_hf.language import Language, language_of
from poda_hf.spans import Record
from poda_hf.trainers.methods import METHODS
lazy from poda_hf.models.backbones import load_model_config

logger = logging.getLogger(__name__)

ENGLISH_MASKED_MODEL = "FacebookAI/roberta-base"

_ENGLISH_MEMBERS: dict[str, dict[str, Any]] = {
    "generator": {"method": "poda"},
    "roberta": {"method": "tagger"},
    "t5-encoder": {"method": "tagger", "model_name_or_path": "google/flan-t5-base", "learning_rate": 1e-3},
}
_MULTILINGUAL_MEMBERS: dict[str, dict[str, Any]] = {
    "xlm-roberta": {"method": "tagger", "model_name_or_path": "FacebookAI/xlm-roberta-base"},
    "xlm-roberta-2": {"method": "tagger", "model_name_or_path": "FacebookAI/xlm-roberta-base", "seed": 43},
    "mbert": {"method": "tagger", "model_name_or_path": "google-bert/bert-base-multilingual-cased"},
}


def default_backbone(method: str, records: Sequence[Record]) -> str:
    english, multilingual = METHODS[method].backbone, METHODS[method].multilingual_backbone
    if (language := language_of(records)) is Language.ENGLISH:
        return english
    # mT5 is far larger than T5 and was never trained on a task, so it is kept for what T5 cannot read.
    if multilingual is None or (method != "tagger" and language is Language.OTHER_LATIN):
        logger.warning(
            "The text is %s, which %s reads poorly; `--method tagger` has a multilingual backbone",
            language.value,
            english,
        )
        return english
    logger.info("The text is %s, so the backbone is %s and not %s", language.value, multilingual, english)
    _check_available(multilingual, language)
    return multilingual


def default_members(records: Sequence[Record]) -> dict[str, dict[str, Any]]:
    """Each member's name and settings."""
    if (language := language_of(records)) is Language.ENGLISH:
        return deepcopy(_ENGLISH_MEMBERS)
    logger.info("The text is %s, so the default committee is one of multilingual taggers", language.value)
    return deepcopy(_MULTILINGUAL_MEMBERS)


def _check_available(backbone: str, language: Language) -> None:
    """The user never named this model, so the message must say why it was wanted."""
    try:
        load_model_config(backbone)
    except PodaError as error:
        raise PodaError(
            f"the text is {language.value} and needs a multilingual backbone; name one that you have with "
            f"--model_name_or_path, or try another --method ({error})"
        ) from error
