"""One model, trained and then tried on some records, in a folder where it can be resumed."""

import gc
import json
import logging
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from accelerate.state import AcceleratorState
from filelock import FileLock

from poda_hf.errors import PodaError
from poda_hf.extraction.loading import load_extractor
from poda_hf.extraction.streaming import predict_records
from poda_hf.files import open_output
from poda_hf.models.checkpoint import remove
from poda_hf.models.facts import RunFacts
from poda_hf.spans import Record
from poda_hf.studies.provenance import code_digest, data_digest, decisive, digest
from poda_hf.trainers.run import train_model
from poda_hf.trainers.settings import training_arguments

logger = logging.getLogger(__name__)

_RECEIPT = "trained.json"
_OF_A_DEV_SET = ("eval_file", "do_eval", "eval_strategy", "load_best_model_at_end")


def check_settings(settings: Mapping[str, Any]) -> None:
    """Finds a mistake before the first model trains, not at its turn."""
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise PodaError("each model here trains in one process; do not start this with a launcher")
    if given := [name for name in _OF_A_DEV_SET if settings.get(name) not in (None, False, "no")]:
        raise PodaError(f"{given[0]} has no place here: these models train without a dev set")
    if settings.get("push_to_hub"):
        raise PodaError("these models are not uploaded; use `poda push` for one that you keep")
    training_arguments(settings)


class Trial:
    """The caller names `folder` by the settings and the data, so whatever lies in it is this trial's."""

    def __init__(self, settings: Mapping[str, Any], folder: Path) -> None:
        self.folder, self.model = folder, folder / "model"
        own = {"output_dir": str(self.model), "resume_from_checkpoint": "true", "overwrite_output_dir": True}
        self._settings = {**settings, **own}
        if stages := settings.get("stages_dir"):  # What other code trained is not this trial's.
            self._settings["stages_dir"] = str(Path(stages, code_digest()))
        self.device = training_arguments(self._settings).device
        self.times: dict[str, Any] = {}

    def train(self, records: Sequence[Record], unlabeled: Iterable[Record] | None = None) -> None:
        receipt = self.folder / _RECEIPT
        if receipt.is_file():
            self.times = json.loads(receipt.read_bytes())
            return
        if any(self.model.glob("checkpoint-*")):
            self.times["resumed"] = True  # So the time below is only that of the last stretch.
        try:
            with self._timing("train"):
                train_model(self._settings, records, None, unlabeled)
        finally:
            AcceleratorState._reset_state()  # A failed model must not fix the next one's precision.
            gc.collect()
        if self._settings.get("stages_dir"):  # The time above leaves out whatever other runs had trained.
            facts = RunFacts.load(self.model)
            models = [*(facts.teacher.models() if facts.teacher else ()), *facts.models()]
            self.times["shared_stage_seconds"] = [model.seconds for model in models]
        with open_output(receipt) as output:
            json.dump(self.times, output)
        for checkpoint in self.model.glob("checkpoint-*"):
            remove(checkpoint)

    def predict(self, records: Sequence[Record], *, precision: str = "auto") -> list[Record]:
        with self._timing("predict"):
            extractor = load_extractor(self.model, device=self.device, precision=precision)
            return list(
                predict_records(extractor, records, show_progress=not self._settings.get("disable_tqdm"))
            )

    def finish(self, destination: Path, *, keep_model: bool) -> None:
        """Moves the folder, with all that the caller has put in it, in one step."""
        (self.folder / _RECEIPT).unlink()  # First, so that it never speaks for a half-deleted model.
        if not keep_model:
            remove(self.model)
        destination.parent.mkdir(parents=True, exist_ok=True)
        self.folder.rename(destination)

    @contextmanager
    def _timing(self, name: str) -> Iterator[None]:
        wall, cpu = time.perf_counter(), time.process_time()
        yield
        self.times[f"{name}_seconds"] = round(time.perf_counter() - wall, 1)
        self.times[f"{name}_cpu_seconds"] = round(time.process_time() - cpu, 1)


def remembered(
    settings: Mapping[str, Any],
    folder: Path,
    train: Sequence[Record],
    records: Sequence[Record],
    *,
    unlabeled: Sequence[Record] | None = None,
    ask: Callable[[Trial, Sequence[Record]], Any] | None = None,
    question: object = None,
) -> Any:
    """What a model trained on `train` makes of `records`: their entities, or else the JSON that `ask` gives.

    The model is deleted and its answer kept in `folder`. `question` is whatever else decides that answer.
    """
    name = digest(decisive(settings), data_digest(train, records, unlabeled), code_digest(), question)
    answer = folder / f"{name}.json"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / f".{name}.lock"):
        if answer.is_file():
            logger.info("Reusing %s", answer)
        else:
            trial = Trial(settings, folder / name)
            trial.train(train, unlabeled)
            found = ask(trial, records) if ask else [record["entities"] for record in trial.predict(records)]
            with open_output(answer) as output:
                json.dump(found, output)
        remove(folder / name)
    return json.loads(answer.read_bytes())
