"""One fast tagger that learns from a slower model's labels for raw text."""

import json
import logging
import random
from collections.abc import Iterable, Mapping, Sequence
from math import ceil
from pathlib import Path
from typing import Any

from accelerate import PartialState

from poda_hf.errors import PodaError
from poda_hf.extraction.loading import load_extractor
from poda_hf.extraction.streaming import predict_records
from poda_hf.files import open_output
from poda_hf.spans import Record
from poda_hf.trainers.arguments import json_object
from poda_hf.trainers.methods import METHODS
from poda_hf.trainers.settings import checked, run_arguments
from poda_hf.trainers.stages import claimed, inherited, stage_folder, train_stage
from poda_hf.windows import windows

logger = logging.getLogger(__name__)

# The teacher's settings that would not suit a tagger.
_OF_THE_TEACHER = ("model_name_or_path", "learning_rate", "constrained", "vote_orders")
_GOLD_SHARE = 0.1
_SURE_SHARE = 0.5
_STUDENT = {"method": "tagger", "swap_share": 0.2, "crop_share": 0.1, "lookalike_share": 0.0}


def unlabeled_sentences(records: Iterable[Record], most: int, seed: int) -> list[Record]:
    """A sample of the distinct sentences, drawn in one pass and in flat memory."""
    rng, seen = random.Random(seed), 0
    sample: list[str] = []
    for record in records:
        for window in windows(record["text"], lambda _: 2):
            seen += 1
            if len(sample) < most:
                sample.append(record["text"][window.start : window.end])
            elif (place := rng.randrange(seen)) < most:
                sample[place] = record["text"][window.start : window.end]
    if not sample:
        raise PodaError("the unlabelled data holds no text")
    return [{"text": text} for text in dict.fromkeys(sample)]


def train_student(
    run: Mapping[str, Any], teacher: Path, gold: Sequence[Record], unlabeled: Sequence[Record]
) -> Path:
    labelled = _surest(_labelled_by(run, teacher, unlabeled))
    logger.info("The student learns from the %d surest of %d sentences", len(labelled), len(unlabeled))
    repeats = max(round(_GOLD_SHARE * len(labelled) / len(gold)), 1)
    records, settings = [*list(gold) * repeats, *labelled], student_settings(run)
    if not settings.keys() & {"max_steps", "num_train_epochs"}:  # More would teach it the teacher's slips.
        budget = METHODS[settings["method"]].step_budget
        settings["max_steps"] = max(budget(len(records)) // 4, budget(len(gold)))
    return train_stage(run, "student", settings, records)


def student_settings(run: Mapping[str, Any]) -> dict[str, Any]:
    shared = {key: value for key, value in inherited(run).items() if key not in (*_OF_THE_TEACHER, "method")}
    return _STUDENT | shared | checked(json_object(run_arguments(run).student or "{}", "student"))


def _labelled_by(run: Mapping[str, Any], teacher: Path, unlabeled: Sequence[Record]) -> list[Record]:
    path = stage_folder(run, "labels", teacher.name, unlabeled).with_suffix(".jsonl")
    with claimed(path) as finished:
        if finished:
            with path.open(encoding="utf-8") as lines:
                return list(map(json.loads, lines))
        extractor = load_extractor(teacher, device=PartialState().device)
        records = list(
            predict_records(
                extractor, unlabeled, description="Labelling", show_progress=not run.get("disable_tqdm")
            )
        )
        if PartialState().is_main_process:
            with open_output(path) as output:
                output.writelines(json.dumps(record) + "\n" for record in records)
    return records


def _surest(records: Sequence[Record]) -> list[Record]:
    """Those whose least sure entity is surest. Entity-free ones are kept at the same rate, to keep the balance."""
    empty = [record for record in records if not record["entities"]]
    others = sorted(
        (record for record in records if record["entities"]),
        key=lambda record: -min(entity["score"] for entity in record["entities"]),
    )
    return [record for group in (empty, others) for record in group[: ceil(len(group) * _SURE_SHARE)]]
