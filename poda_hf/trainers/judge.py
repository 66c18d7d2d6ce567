"""Giving a committee its judge of types."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import torch

from poda_hf.decoding.cloze import Cloze
from poda_hf.decoding.linear import resolve_precision
from poda_hf.extraction.judge import Judge, Mention
from poda_hf.language import Language, language_of
from poda_hf.models.backbones import load_masked_model, load_tokenizer
from poda_hf.spans import Record
from poda_hf.trainers.defaults import ENGLISH_MASKED_MODEL
from poda_hf.trainers.methods import scarcity
from poda_hf.trainers.settings import RunArguments

_MOST_MENTIONS = 600  # Each takes 0.4 MB while the judge is fitted.
_LEAST_A_LABEL = 5


class JudgeSettings(NamedTuple):
    model: str
    weight: float


def judge_settings(run: RunArguments, records: Sequence[Record]) -> JudgeSettings | None:
    """Its questions are in English, and members that have much data need it less."""
    by_default = run.members is None and language_of(records) is Language.ENGLISH
    model = run.judge_model or (ENGLISH_MASKED_MODEL if by_default else None)
    if not (model and run.judge_weight):
        return None
    load_masked_model(model)  # A mistake here must not wait for the members to train.
    return JudgeSettings(model, run.judge_weight * scarcity(len(records)))


def train_judge(model: str, records: Sequence[Record], device: torch.device) -> Judge:
    by_label: dict[str, list[Mention]] = defaultdict(list)
    for record in records:
        for entity in record["entities"]:
            if not entity.get("fragments"):
                by_label[entity["label"]].append(Mention(record["text"], entity["start"], entity["end"]))
    most, rng = max(_MOST_MENTIONS // len(by_label), _LEAST_A_LABEL), random.Random(0)
    chosen = [
        (mention, number)
        for number, (_, mentions) in enumerate(sorted(by_label.items()))
        for mention in rng.sample(mentions, min(len(mentions), most))
    ]
    weights = load_masked_model(model, dtype=torch.bfloat16).to(device)  # Half the size to save and upload.
    cloze = Cloze(weights, load_tokenizer(model), resolve_precision("auto", device))
    return Judge.fit(cloze, [mention for mention, _ in chosen], [n for _, n in chosen], len(by_label))
