"""The models that a run trains on the way to its result. A resumed run reuses those that it had finished."""

import hashlib
import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from accelerate import PartialState
from filelock import FileLock

from poda_hf.models.checkpoint import remove
from poda_hf.models.config import CONFIG_NAME
from poda_hf.spans import Record
from poda_hf.trainers.single import train_single

logger = logging.getLogger(__name__)

STAGES_FOLDER = "checkpoint-stages"

# They concern the run as a whole, and change no stage's weights.
_OF_THE_RUN = (
    "output_dir",
    "resume_from_checkpoint",
    "overwrite_output_dir",
    "push_to_hub",
    "hub_",
    "widget_text",
    "language",
    "disable_tqdm",
    "train_file",
    "eval_file",
    "unlabeled_file",
    "dataset_",
    "members",
    "voting",
    "judge_",
    "student",
    "max_unlabeled",
    "stages_dir",
)


def inherited(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if not key.startswith(_OF_THE_RUN)}


def stage_folder(run: Mapping[str, Any], kind: str, *inputs: object) -> Path:
    """Named by what goes in, so that a resume with other data or settings cannot pick up a stale stage."""
    digest = hashlib.sha256(json.dumps(inputs, sort_keys=True, default=str).encode()).hexdigest()
    return Path(run.get("stages_dir") or Path(run["output_dir"], STAGES_FOLDER), f"{kind}-{digest[:12]}")


@contextmanager
def claimed(stage: Path) -> Iterator[bool]:
    """Yields whether the stage is finished. Runs that share a `stages_dir` take turns at it."""
    state = PartialState()
    stage.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(stage.with_suffix(".lock")) if state.is_main_process else nullcontext():
        state.wait_for_everyone()
        finished = stage.is_file() or (stage / CONFIG_NAME).is_file()
        state.wait_for_everyone()
        yield finished
        state.wait_for_everyone()


def train_stage(
    run: Mapping[str, Any],
    name: str,
    settings: Mapping[str, Any],
    records: Sequence[Record],
    evaluation: Sequence[Record] | None = None,
) -> Path:
    data = [(record["text"], record["entities"], record.get("language")) for record in records]
    folder = stage_folder(run, settings["method"], settings, data)
    with claimed(folder) as finished:
        logger.info("%s %s", "Reusing" if finished else "Training", name)
        if not finished:
            own = {"output_dir": str(folder), "resume_from_checkpoint": "true", "overwrite_output_dir": True}
            train_single({**settings, **own, "disable_tqdm": run.get("disable_tqdm")}, records, evaluation)
            for checkpoint in folder.glob("checkpoint-*") if PartialState().is_main_process else ():
                remove(checkpoint)
    return folder
