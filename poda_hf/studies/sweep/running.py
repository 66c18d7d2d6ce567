"""Doing a sweep's runs. Any number of processes may work in one folder, and any may be killed."""

import json
import logging
import traceback
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from poda_hf.decoding.linear import resolve_precision
from poda_hf.errors import PodaError
from poda_hf.models.checkpoint import remove
from poda_hf.readers import read_records
from poda_hf.readers.writing import write_records
from poda_hf.sampling import sample_records
from poda_hf.scoring import score
from poda_hf.spans import Record
from poda_hf.studies.provenance import code_digest, data_digest, decisive, hardware, versions
from poda_hf.studies.sweep.recipe import MEASURES, Run
from poda_hf.studies.sweep.results import ROW_FILE, Results, Row
from poda_hf.studies.trial import Trial, check_settings
from poda_hf.trainers.data import load_split
from poda_hf.trainers.settings import RunArguments

logger = logging.getLogger(__name__)


class _Data(NamedTuple):
    train: list[Record]
    evaluation: list[Record]
    unlabeled: list[Record] | None


class Sweep:
    def __init__(self, results: Results, dataset: str, *, keep_models: bool, same_code: bool) -> None:
        self._results, self._dataset, self._keep_models = results, dataset, keep_models
        self._code = code_digest()  # Now, as the files may change while the runs go on.
        self._required_code = self._code if same_code else None
        self._digests: dict[str, str] = {}
        results.refresh()

    def row(self, run: Run) -> Row | None:
        """A run whose data this process has not loaded is matched by its settings alone."""
        return self._results.find(run, data=self._digests.get(run.key), code=self._required_code)

    def status(self, run: Run) -> str:
        if row := self.row(run):
            return "finished" if row["code"] == self._code else "finished by other code"
        if self._failure(run).exists():
            return "failed"
        return "started" if self._workplace(run).exists() else "to do"

    def run_all(self, runs: Sequence[Run]) -> Counter[str]:
        """Counts how each run ended."""
        for settings in {repr(run.settings): run.settings for run in runs}.values():
            check_settings(settings)
        outcomes: Counter[str] = Counter()
        for number, run in enumerate(runs, 1):
            place = f"[{number}/{len(runs)}] {run}"
            self._workplace(run).parent.mkdir(exist_ok=True)
            try:
                lock = FileLock(self._workplace(run).with_suffix(".lock")).acquire(blocking=False)
            except Timeout:
                outcome = "left to another process"
            else:
                with lock:
                    outcome = self._attempt(run, place)
            self._results.refresh()
            row = self.row(run)
            logger.info("%s: %s%s", place, outcome, f", F1 {100 * row['scores']['f1']:.1f}" if row else "")
            outcomes[outcome] += 1
        return outcomes

    def _attempt(self, run: Run, place: str) -> str:
        self._results.refresh()
        try:
            data = self._load(run)
            if data and not self.row(run):
                logger.info("%s: training", place)
                self._perform(run, data)
                outcome = "finished"
            else:
                outcome = "reused" if self.status(run) == "finished" else "reused, though made by other code"
        except Exception as error:  # Whatever went wrong, the other runs are still worth their hours.
            (log := self._failure(run)).parent.mkdir(exist_ok=True)
            log.write_text(f"{run}\n{traceback.format_exc()}", encoding="utf-8")
            logger.error("%s: %s (see %s)", place, str(error) or type(error).__name__, log)
            return "failed"
        remove(self._failure(run))
        return outcome

    def _load(self, run: Run) -> _Data | None:
        """None for a finished run whose data is not on this machine."""
        name, wanted = run.config.name, run.evaluation
        source = RunArguments(dataset_name=self._dataset, dataset_config_name=name)
        try:
            train = load_split(source, "train")
        except PodaError as error:
            if self.row(run):
                logger.warning("%s is not in %s, so its data cannot be compared", name, self._dataset)
                return None
            raise PodaError(f"{error}\n`poda dataset build {name}` builds this config") from error
        evaluation = load_split(source, wanted.split)
        if wanted.size:
            evaluation = sample_records(evaluation, wanted.size, seed=0)
        raw = f"hf:{self._dataset}:{name}:unlabeled"
        data = _Data(train, evaluation, list(read_records(raw, labelled=False)) if run.unlabeled else None)
        self._digests[run.key] = data_digest(*data)
        return data

    def _perform(self, run: Run, data: _Data) -> None:
        # A checkpoint that other data or other code left behind is not one to go on from.
        trial = Trial(run.settings, self._workplace(run) / f"{self._digests[run.key]}-{self._code}")
        precision = resolve_precision(run.evaluation.precision, trial.device)
        trial.train(data.train, data.unlabeled)
        predicted = trial.predict(data.evaluation, precision=precision)
        scores = _scores(predicted, data.evaluation)
        row = {
            "config": run.config.name,
            "method": run.method,
            "scores": _compact(scores),
            "settings": {key: _unfolded(value) for key, value in decisive(run.settings).items()},
            "unlabeled": run.unlabeled,
            "evaluation": asdict(run.evaluation) | {"size": len(data.evaluation), "precision": precision},
            "times": trial.times,
            "hardware": hardware(trial.device),
            "versions": versions(),
            "finished": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "key": run.key,
            "data": self._digests[run.key],
            "code": self._code,
        }
        for name, records in (("predictions.jsonl", predicted), ("gold.jsonl", data.evaluation)):
            with (trial.folder / name).open("w", encoding="utf-8") as stream:
                write_records(records, stream)
        for name, content in (("scores.json", scores), (ROW_FILE, row)):
            (trial.folder / name).write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")
        trial.finish(self._results.folder_of(run, row), keep_model=self._keep_models)
        remove(self._workplace(run))

    def _workplace(self, run: Run) -> Path:
        return self._results.folder / "unfinished" / run.key

    def _failure(self, run: Run) -> Path:
        return self._results.folder / "failures" / f"{run.config.name}-{run.key}.txt"


def _scores(predicted: Sequence[Record], gold: Sequence[Record]) -> dict[str, Any]:
    def of(rows: Sequence[int]) -> dict[str, Any]:
        return score([predicted[row]["entities"] for row in rows], [gold[row]["entities"] for row in rows])

    languages = defaultdict(list)
    for row, record in enumerate(gold):
        languages[str(record.get("language"))].append(row)
    scores = of(range(len(gold)))
    if len(languages) > 1:
        scores["per_language"] = {language: of(rows) for language, rows in sorted(languages.items())}
    return scores


def _compact(scores: dict[str, Any]) -> dict[str, Any]:
    kept: dict[str, Any] = {name: round(scores[name], 6) for name in MEASURES if name in scores}
    if "nested" in scores:
        kept["nested"] = _compact(scores["nested"])
    for part in ("per_type", "per_language"):
        if part in scores:
            kept[f"f1_{part}"] = {name: round(figures["f1"], 6) for name, figures in scores[part].items()}
    return kept


def _unfolded(setting: Any) -> Any:
    """Members and students are held as JSON text."""
    try:
        return json.loads(setting) if isinstance(setting, str) and setting.startswith("{") else setting
    except ValueError:
        return setting
