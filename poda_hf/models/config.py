"""`poda_config.json`: all that inference needs beside the weights and the tokenizer."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from transformers.utils import cached_file

from poda_hf.errors import PodaError
from poda_hf.targets.poda import PodaFormat
from poda_hf.targets.tagging import TagFormat
from poda_hf.targets.template_free import TemplateFreeFormat
from poda_hf.voting import VOTINGS

CONFIG_NAME = "poda_config.json"
FORMAT_VERSION = 2  # The newest that can be read. A model states the oldest that can hold it.
MEMBERS_FOLDER = "members"


@dataclass(kw_only=True)
class ModelConfig:
    format_version: int = 1
    method: str
    labels: dict[str, str]  # Each label with its wording.
    granularity: str
    overlap: str
    threshold: float = 0.0

    def save(self, folder: str | Path) -> None:
        text = json.dumps(asdict(self), indent=2, ensure_ascii=False)
        Path(folder, CONFIG_NAME).write_text(text + "\n", encoding="utf-8")


@dataclass(kw_only=True)
class PodaConfig(ModelConfig):
    """Of the methods `poda` and `pointer`, which take the same instructions."""

    method: str = "poda"
    target_format: str
    inference_prompt: str
    constrained: bool = True
    vote_orders: int = 0

    def format(self, tokenizer: Any) -> PodaFormat:
        return PodaFormat(
            self.labels,
            target_format=self.target_format,
            use_instruction=bool(self.inference_prompt),
            tokenizer=tokenizer,
        )


@dataclass(kw_only=True)
class TemplateFreeConfig(ModelConfig):
    method: str = "template_free"
    label_words: dict[str, dict[str, str]]
    alignment: str

    def format(self, tokenizer: Any) -> TemplateFreeFormat:
        return TemplateFreeFormat(
            self.label_words, alignment=self.alignment, granularity=self.granularity, tokenizer=tokenizer
        )


@dataclass(kw_only=True)
class TaggerConfig(ModelConfig):
    method: str = "tagger"
    layers: int
    all_pieces: bool

    def format(self, tokenizer: Any) -> TagFormat:
        return TagFormat(self.labels, layers=self.layers, granularity=self.granularity, tokenizer=tokenizer)


@dataclass(kw_only=True)
class CommitteeConfig(ModelConfig):
    format_version: int = 2
    method: str = "committee"
    members: list[str]  # Folders under MEMBERS_FOLDER, each a model of its own.
    voting: str
    judge_weight: float = 0.0  # In members. With 0 there is no judge.
    judge_backbone: str | None = None  # Its Hub id, if it has one.

    def __post_init__(self) -> None:
        if self.voting not in VOTINGS:
            raise PodaError(f"voting is {self.voting!r}; choose from {', '.join(VOTINGS)}")
        for name in self.members:
            check_member_name(name)


def check_member_name(name: str) -> None:
    if not re.fullmatch(r"[\w-]+", name):
        raise PodaError(f"a member's name is letters, digits, - and _, which {name!r} is not")


_CONFIGS: dict[str, type[ModelConfig]] = {
    "poda": PodaConfig,
    "pointer": PodaConfig,
    "template_free": TemplateFreeConfig,
    "tagger": TaggerConfig,
    "committee": CommitteeConfig,
}


def load_config(model: str | Path, **hub_options: Any) -> ModelConfig:
    """From a folder or a Hub id."""
    if Path(model).exists() and not Path(model, CONFIG_NAME).is_file():
        raise PodaError(f"{model} is not a trained model's folder: it has no {CONFIG_NAME}")
    try:
        path = cached_file(str(model), CONFIG_NAME, **hub_options)
    except OSError as error:
        reason = str(error).splitlines()[0]
        raise PodaError(f"{model} is neither a folder nor a poda-hf model on the Hub: {reason}") from error
    try:
        settings = json.loads(Path(path).read_bytes())
        if settings["format_version"] <= FORMAT_VERSION:
            return _CONFIGS[settings["method"]](**settings)
    except (ValueError, KeyError, TypeError) as error:
        raise PodaError(f"{path} is damaged: {error}") from error
    raise PodaError(
        f"{model} has checkpoint format {settings['format_version']}, and this poda-hf reads up to "
        f"{FORMAT_VERSION}; upgrade poda-hf"
    )
