"""Few-shot named entity recognition for Hugging Face."""

import os
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from poda_hf.pipelines import pipeline
    from poda_hf.trainers.arguments import PodaTrainingArguments
    from poda_hf.trainers.collator import PodaCollator
    from poda_hf.trainers.poda import PodaTrainer
    from poda_hf.trainers.pointer import PointerTrainer
    from poda_hf.trainers.tagger import TaggerTrainer
    from poda_hf.trainers.template_free import TemplateFreeTrainer

__version__ = "0.1.0"
__all__ = [
    "METRIC_PATH",
    "PodaCollator",
    "PodaTrainer",
    "PodaTrainingArguments",
    "PointerTrainer",
    "TaggerTrainer",
    "TemplateFreeTrainer",
    "pipeline",
]

METRIC_PATH = str(Path(__file__).parent / "metric" / "generative_ner.py")

# Mirrors of the Hub advise a timeout of 1,500,000,000 seconds. httpcore2 2.19 waits for a connection
# with epoll, which takes 2**31 milliseconds at most, so a download would end a run with OverflowError.
_LONGEST_TIMEOUT = 2**31 // 1000
if int(os.environ.get("HF_HUB_ETAG_TIMEOUT") or 0) > _LONGEST_TIMEOUT:
    os.environ["HF_HUB_ETAG_TIMEOUT"] = str(_LONGEST_TIMEOUT)

# Imported on first use: these need torch, which the commands that only read files must not wait for.
_HOMES = {
    "PodaCollator": "poda_hf.trainers.collator",
    "PodaTrainer": "poda_hf.trainers.poda",
    "PodaTrainingArguments": "poda_hf.trainers.arguments",
    "PointerTrainer": "poda_hf.trainers.pointer",
    "TaggerTrainer": "poda_hf.trainers.tagger",
    "TemplateFreeTrainer": "poda_hf.trainers.template_free",
    "pipeline": "poda_hf.pipelines",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
