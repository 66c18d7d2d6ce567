"""The backbone, and the committee, that suit a set of records."""

from collections.abc import Sequence
from typing import Any

from poda_hf.spans import Record
from poda_hf.trainers.methods import METHODS


def default_backbone(method: str, records: Sequence[Record]) -> str:
    return METHODS[method].backbone


def default_members(records: Sequence[Record]) -> dict[str, dict[str, Any]]:
    """Each member's name and settings."""
    return {
        "generator": {"method": "poda"},
        "roberta": {"method": "tagger"},
        "t5-encoder": {
            "method": "tagger",
            "model_name_or_path": "google/flan-t5-base",
            "learning_rate": 1e-3,
        },
    }
