"""`poda train`, which `accelerate launch train.py` calls too."""

import argparse
import json
import logging
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import yaml
from transformers import HfArgumentParser
from transformers.trainer_utils import get_last_checkpoint

from poda_hf.errors import PodaError
from poda_hf.models.hardware import use_all_cores
from poda_hf.readers import read_dataset, read_records
from poda_hf.reports.scores import print_scores
from poda_hf.scoring import score
from poda_hf.spans import Record
from poda_hf.trainers.arguments import DEFAULT_BACKBONE, PodaTrainingArguments, option
from poda_hf.trainers.poda import PodaTrainer, refuse_to_overwrite

logger = logging.getLogger(__name__)


@dataclass
class RunArguments:
    train_file: str | None = option(None, "A labelled file.")
    eval_file: str | None = option(None, "A labelled file to score the trained model on.")
    format: str | None = option(None, "The files' format, where their content misleads.")
    encoding: str | None = option(None, "The files' encoding, unless it is UTF-8, UTF-16 or cp1252.")
    dataset_name: str | None = option(None, "A dataset's folder or Hub id, in place of train_file.")
    dataset_config_name: str | None = option(None, "Its config, such as conll_k10.")
    method: str = option("poda", "The kind of model.", choices=["poda"])
    model_name_or_path: str = option(DEFAULT_BACKBONE, "The backbone: a T5, Flan-T5, mT5 or BART.")
    config: str | None = option(None, "A YAML recipe whose keys are these flags. Flags override it.")


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    run, args = parse(parser, argv)
    use_all_cores()
    checkpoint = _checkpoint_to_resume(args)
    if not checkpoint:
        refuse_to_overwrite(args)
    train, evaluation = _load_data(run, wants_validation=args.do_eval)
    with redirect_stdout(sys.stderr):  # The trainer prints its progress as if it were a result.
        trainer = PodaTrainer(run.model_name_or_path, args, train_dataset=train, eval_dataset=evaluation)
        trainer.train(checkpoint)
        trainer.save_model()
    logger.info("Saved the model in %s", args.output_dir)
    if evaluation:
        output = trainer.predict(evaluation)
        if trainer.is_world_process_zero():
            print_scores(score(output.predictions, output.label_ids), as_json=False)


def parse(parser: argparse.ArgumentParser, argv: Sequence[str]) -> tuple[RunArguments, PodaTrainingArguments]:
    classes = (RunArguments, PodaTrainingArguments)
    parser = HfArgumentParser(
        classes, prog=parser.prog, usage="%(prog)s --train_file F --output_dir D [options]"
    )
    flags = parser.parse_args(argv)
    if flags.config:
        known = {field.name for cls in classes for field in fields(cls)}
        flags = parser.parse_args([*_recipe_flags(flags.config, known), *argv])
    if not flags.output_dir:
        parser.error("--output_dir is required")
    if bool(flags.train_file) == bool(flags.dataset_name):
        parser.error("give either --train_file or --dataset_name")
    try:
        run, args = (
            cls(**{field.name: getattr(flags, field.name) for field in fields(cls) if field.init})
            for cls in classes
        )
    except ValueError as error:
        raise PodaError(str(error)) from error
    return run, args


def _recipe_flags(path: str, known: set[str]) -> list[str]:
    """As flags, a recipe's values are checked and converted as flags are: to YAML, `2e-5` is a string."""
    try:
        recipe = yaml.safe_load(Path(path).read_bytes()) or {}
    except yaml.YAMLError as error:
        raise PodaError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(recipe, dict):
        raise PodaError(f"{path} must hold `key: value` lines")
    flags = []
    for key, value in recipe.items():
        if key not in known:
            raise PodaError(f"{path}: {key!r} is not a setting; see `poda train --help`")
        if isinstance(value, list):
            flags += [f"--{key}", *map(str, value)]
        elif value is not None:
            flags.append(f"--{key}={json.dumps(value) if isinstance(value, dict) else value}")
    return flags


def _checkpoint_to_resume(args: PodaTrainingArguments) -> str | None:
    asked = args.resume_from_checkpoint
    if not asked or asked.lower() == "false":
        return None
    if asked.lower() == "true":  # With none yet, start afresh, so that one command both starts and resumes.
        return get_last_checkpoint(args.output_dir) if Path(args.output_dir).is_dir() else None
    if not Path(asked, "trainer_state.json").is_file():
        raise PodaError(f"{asked} is not a checkpoint to resume from; name a checkpoint-N folder, or `true`")
    return asked


def _load_data(run: RunArguments, *, wants_validation: bool) -> tuple[list[Record], list[Record] | None]:
    def read(path: str) -> list[Record]:
        return list(read_records(path, format=run.format, encoding=run.encoding))

    def split(name: str) -> list[Record]:
        from datasets import load_dataset

        try:
            rows: Any = load_dataset(run.dataset_name, run.dataset_config_name, split=name)
        except (ValueError, OSError) as error:
            hint = "" if Path(str(run.dataset_name)).exists() else "; `poda dataset build` writes ./poda_ner"
            raise PodaError(f"cannot load {run.dataset_name}: {str(error)[:300]}{hint}") from error
        return list(read_dataset(rows, f"{run.dataset_name} ({name})"))

    train = read(run.train_file) if run.train_file else split("train")
    if run.eval_file:
        return train, read(run.eval_file)
    if wants_validation and not run.dataset_name:
        raise PodaError("there is nothing to evaluate on: give --eval_file")
    return train, split("validation") if wants_validation else None
