"""A run's settings, from flags or a recipe. They hold only what was given, so each method keeps its defaults."""

import argparse
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import yaml
from transformers import HfArgumentParser

from poda_hf.errors import PodaError
from poda_hf.trainers.arguments import PodaTrainingArguments, option
from poda_hf.trainers.methods import METHODS
from poda_hf.voting import VOTINGS

type Settings = dict[str, Any]


@dataclass
class RunArguments:
    train_file: str | None = option(None, "A labelled file.")
    eval_file: str | None = option(None, "A labelled file to score the trained model on.")
    unlabeled_file: str | None = option(
        None, "Raw text. The model labels it, and one tagger learns from that."
    )
    names_file: str | None = option(None, "known_names, as a YAML or JSON file.")
    format: str | None = option(None, "The labelled files' format, where their content misleads.")
    encoding: str | None = option(None, "The files' encoding, unless it is UTF-8, UTF-16 or cp1252.")
    dataset_name: str | None = option(None, "A dataset's folder or Hub id, in place of train_file.")
    dataset_config_name: str | None = option(None, "Its config, such as conll_k10.")
    config: str | None = option(None, "A YAML recipe whose keys are these flags. Flags override it.")
    model_name_or_path: str | None = option(
        None, "The backbone. Default: by the method and the text's script."
    )
    members: str | None = option(
        None, 'committee: each member\'s own settings, as JSON: {"a": {"method": "tagger"}}.'
    )
    voting: str = option("hard", "committee: count the members, or add their scores.", choices=list(VOTINGS))
    judge_model: str | None = option(
        None,
        "committee: a masked language model that judges types. Default: RoBERTa, for the English members.",
    )
    judge_weight: float = option(1.5, "committee: how many members the judge counts as. 0 is no judge.")
    student: str | None = option(None, "The settings of the tagger that learns from unlabeled_file, as JSON.")
    max_unlabeled: int = option(3000, "The most sentences of unlabeled_file to use.")
    stages_dir: str | None = option(
        None, "Keep each model that is trained here, for other runs with its data and settings to reuse."
    )

    def __post_init__(self) -> None:
        if not 0 <= self.judge_weight < math.inf:
            raise PodaError(f"judge_weight is {self.judge_weight}; it must be 0 or more")
        if self.max_unlabeled < 1:
            raise PodaError(f"max_unlabeled is {self.max_unlabeled}; it must be 1 or more")


_CLASSES = (RunArguments, PodaTrainingArguments)
_NAMES = {field.name for cls in _CLASSES for field in fields(cls) if field.init}


class _Parser(HfArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise PodaError(message)


def parse_flags(argv: Sequence[str]) -> Settings:
    """With the recipe that `--config` names beneath them."""
    flags = _parse(argv)
    if path := flags.pop("names_file", None):  # So that a run is known by its names, not by where they lay.
        flags["known_names"] = json.dumps(_read_names(path))
    return read_recipe(flags.pop("config")) | flags if "config" in flags else flags


def read_recipe(path: str | Path) -> Settings:
    try:
        return checked(yaml.safe_load(Path(path).read_bytes()) or {})
    except yaml.YAMLError as error:
        raise PodaError(f"{path} is not valid YAML: {error}") from error
    except PodaError as error:
        raise PodaError(f"{path}: {error}") from error


def _read_names(path: str) -> object:
    try:
        return (
            yaml.load(Path(path).read_bytes(), yaml.BaseLoader) or {}
        )  # All text: `No` and `1984` are names.
    except yaml.YAMLError as error:
        raise PodaError(f"{path} is not valid YAML or JSON in UTF-8: {error}") from error


def checked(settings: object) -> Settings:
    """Values are checked and converted as flags are: to YAML, `2e-5` is a string."""
    if not isinstance(settings, Mapping):
        raise PodaError("settings must be `key: value` pairs")
    flags = []
    for key, value in settings.items():
        if key not in _NAMES:
            raise PodaError(f"{key!r} is not a setting; see `poda train --help`")
        if key in ("save_strategy", "eval_strategy", "logging_strategy") and value is False:
            value = "no"  # YAML reads a bare `no` as false.
        if isinstance(value, list):
            flags += [f"--{key}", *map(str, value)]
        elif value is not None:
            flags.append(f"--{key}={json.dumps(value) if isinstance(value, dict) else value}")
    return parse_flags(flags)


def run_arguments(settings: Mapping[str, Any]) -> RunArguments:
    return _build(RunArguments, settings)


def training_arguments(settings: Mapping[str, Any]) -> PodaTrainingArguments:
    """For a committee, they serve only to say where and by which process things are saved."""
    known = settings.get("method") in METHODS
    return _build(PodaTrainingArguments, settings if known else {**settings, "method": "poda"})


def _build(cls: Any, settings: Mapping[str, Any]) -> Any:
    try:
        return cls(**{field.name: settings[field.name] for field in fields(cls) if field.name in settings})
    except ValueError as error:
        raise PodaError(str(error)) from error


def _parse(argv: Sequence[str]) -> Settings:
    return vars(_parser().parse_args(argv))


@cache
def _parser() -> argparse.ArgumentParser:
    parser = _Parser(_CLASSES, prog="poda train", usage="%(prog)s --train_file F --output_dir D [options]")
    for action in parser._actions:
        if action.dest == "method":
            action.choices = [*METHODS, "committee"]
            action.help = "The kind of model. Default: committee, or the method that suits a named backbone."
        elif action.help and action.default not in (None, argparse.SUPPRESS):
            action.help += f" (default: {str(action.default).replace('%', '%%')})"
        action.default = argparse.SUPPRESS
    parser.add_argument(
        "--default_method", default=argparse.SUPPRESS, help=argparse.SUPPRESS
    )  # For train.py.
    return parser
