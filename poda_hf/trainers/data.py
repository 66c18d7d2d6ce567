"""The records that a run's settings name."""

from collections.abc import Iterator
from pathlib import Path

lazy from datasets import load_dataset

from poda_hf.errors import PodaError
from poda_hf.readers import read_dataset, read_records
from poda_hf.spans import Record
from poda_hf.trainers.settings import RunArguments


def load_train(run: RunArguments) -> list[Record]:
    if bool(run.train_file) == bool(run.dataset_name):
        raise PodaError("give either --train_file or --dataset_name")
    return _read(run, run.train_file) if run.train_file else load_split(run, "train")


def load_evaluation(run: RunArguments, *, required: bool) -> list[Record] | None:
    """A dataset's validation split is used only if it is required."""
    if run.eval_file:
        return _read(run, run.eval_file)
    if required and not run.dataset_name:
        raise PodaError("there is nothing to evaluate on: give --eval_file")
    return load_split(run, "validation") if required else None


def load_unlabeled(run: RunArguments) -> Iterator[Record] | None:
    return (
        read_records(run.unlabeled_file, encoding=run.encoding, labelled=False)
        if run.unlabeled_file
        else None
    )


def load_split(run: RunArguments, split: str) -> list[Record]:
    try:
        rows = load_dataset(run.dataset_name, run.dataset_config_name, split=split)
    except (ValueError, OSError) as error:
        hint = "" if Path(str(run.dataset_name)).exists() else "; `poda dataset build` writes ./poda_ner"
        raise PodaError(f"cannot load {run.dataset_name}: {str(error)[:300]}{hint}") from error
    return list(read_dataset(rows, f"{run.dataset_name} ({split})"))


def _read(run: RunArguments, path: str) -> list[Record]:
    return list(read_records(path, format=run.format, encoding=run.encoding))
