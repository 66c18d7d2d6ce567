"""A sweep's YAML recipe, as the list of runs that it asks for."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path
from typing import Any

import yaml

from poda_hf.builder.configs import SAMPLES, Config
from poda_hf.decoding.linear import PRECISIONS
from poda_hf.errors import PodaError
from poda_hf.readers.reading import located
from poda_hf.studies.provenance import decisive, digest
from poda_hf.trainers.settings import Settings, checked

MEASURES = {"precision": "precision", "recall": "recall", "f1": "F1", "macro_f1": "macro F1"}

_AXES = ("corpora", "k", "splits", "methods")
_KEYS = (
    *_AXES,
    "grids",
    "evaluate_on",
    "evaluate_size",
    "precision",
    "measures",
    "plot_against",
    "published",
)
_SET_BY_THE_SWEEP = ("train_file", "unlabeled_file", "dataset_name", "dataset_config_name", "output_dir")


@dataclass(frozen=True)
class Evaluation:
    split: str
    size: int | None  # Of a seeded sample. None is the whole split.
    precision: str


@dataclass(frozen=True)
class Run:
    config: Config
    method: str
    settings: Settings
    unlabeled: bool
    evaluation: Evaluation

    @property
    def key(self) -> str:
        """It ignores the method's name, so two names for the same settings share a run."""
        return digest(self.config.name, decisive(self.settings), self.unlabeled, asdict(self.evaluation))

    @property
    def k(self) -> str:
        return str(self.config.k or "full")

    def __str__(self) -> str:
        return f"{self.config.name}, {self.method}"


@dataclass(frozen=True)
class Recipe:
    runs: list[Run]
    measures: list[str]
    plot_against: str | None
    published: dict[str, dict[str, dict[str, float]]]  # F1 in percent, by corpus, name and K.


def read_sweep(path: Path, overrides: Mapping[str, Any]) -> Recipe:
    """`overrides` are training settings that outrank every method's own."""
    try:
        content = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise PodaError(f"{path} is not valid YAML: {error}") from error
    with located(str(path)):
        recipe = _mapping(content, "a sweep", _KEYS)
        methods = {}
        for name, entry in _mapping(recipe.get("methods"), "methods").items():
            with located(f"the method {name!r}"):
                methods[name] = _Method(entry, path.parent, overrides)
        evaluation = _evaluation(recipe)
        axes = {"splits": list(SAMPLES), **recipe, "methods": list(methods)}
        runs: dict[tuple[Config, str], Run] = {}
        for grid in _listed(recipe.get("grids", [{}]), "grids"):
            for config, name in _cells(axes | _mapping(grid, "a grid", _AXES), methods):
                method = methods[name]
                runs[config, name] = Run(config, name, method.at(config.k), method.unlabeled, evaluation)
        measures = _listed(recipe.get("measures", "f1"), "measures")
        for measure in measures:
            _choose("measures", measure, MEASURES)
        against = recipe.get("plot_against")
        if against is not None and not any(
            isinstance(run.settings.get(str(against)), int | float) for run in runs.values()
        ):
            raise PodaError(f"plot_against is {against!r}, which no method sets to a number")
        return Recipe(list(runs.values()), measures, against, _published(recipe))


class _Method:
    def __init__(self, entry: object, folder: Path, overrides: Mapping[str, Any]) -> None:
        own = _mapping(entry or {}, "a method")
        self.unlabeled = own.pop("unlabeled", False)
        if not isinstance(self.unlabeled, bool):
            raise PodaError("unlabeled is true or false")
        by_k = _mapping(own.pop("by_k", {}), "by_k")
        if odd := [k for k in by_k if not k.isdigit() and k != "full"]:
            raise PodaError(f"by_k takes values of K, not {odd[0]!r}")
        self._settings = {}
        for k, changes in {"any": {}, **by_k}.items():
            settings = own | _mapping(changes, f"by_k: {k}")
            if "config" in settings:
                settings["config"] = folder / str(settings["config"])
            self._settings[k] = settings = checked(settings) | dict(overrides)
            if taken := [name for name in _SET_BY_THE_SWEEP if name in settings]:
                raise PodaError(f"{taken[0]} is set by the sweep itself")

    def at(self, k: int | None) -> Settings:
        return self._settings.get(str(k or "full"), self._settings["any"])


def _cells(grid: Mapping[str, Any], methods: Collection[str]) -> list[tuple[Config, str]]:
    """Every cell gets its first split before any gets its second, so a sweep cut short has a whole table."""
    corpora, shots, splits, names = (_listed(grid.get(axis), axis) for axis in _AXES)
    cells = []
    for split, corpus, k, name in product(splits, corpora, shots, map(str, names)):
        _choose("a grid's method", name, methods)
        size = "full" if k == "full" else f"k{k}" if split == 1 else f"k{k}_s{split}"
        config = Config.select(f"{corpus}_{size}")[0]
        if config.corpus != corpus or config.pairs:
            raise PodaError(f"corpus {corpus!r}, K {k!r} and split {split!r} name no dataset config")
        cells.append((config, name))
    return cells


def _evaluation(recipe: Mapping[str, Any]) -> Evaluation:
    size = recipe.get("evaluate_size")
    if size is not None and (type(size) is not int or size < 1):
        raise PodaError(f"evaluate_size is {size!r}; it must be a number of sentences")
    split = _choose("evaluate_on", recipe.get("evaluate_on", "validation"), ("validation", "test"))
    return Evaluation(split, size, _choose("precision", recipe.get("precision", "auto"), PRECISIONS))


def _published(recipe: Mapping[str, Any]) -> dict[str, dict[str, dict[str, float]]]:
    def each(value: object, convert: Callable[[Any], Any]) -> dict[str, Any]:
        return {key: convert(item) for key, item in _mapping(value, "published").items()}

    try:
        return each(recipe.get("published", {}), lambda rows: each(rows, lambda row: each(row, float)))
    except (TypeError, ValueError) as error:
        raise PodaError(f"published holds what is not a number: {error}") from error


def _mapping(value: object, what: str, keys: Collection[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise PodaError(f"{what} must be `key: value` pairs")
    if unknown := [key for key in value if keys and key not in keys]:
        raise PodaError(f"{what} has no key {unknown[0]!r}; its keys are {', '.join(keys or ())}")
    return {str(key): item for key, item in value.items()}


def _listed(value: Any, what: str) -> list[Any]:
    if value is None or value == []:
        raise PodaError(f"{what} is missing or empty")
    return value if isinstance(value, list) else [value]


def _choose(what: str, value: object, choices: Collection[str]) -> str:
    if str(value) not in choices:
        raise PodaError(f"{what} is {value!r}; choose from {', '.join(choices)}")
    return str(value)
