"""`poda_config.json`: all that inference needs beside the weights and the tokenizer."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from transformers.utils import cached_file

from poda_hf.errors import PodaError
from poda_hf.targets.poda import PodaFormat

CONFIG_NAME = "poda_config.json"
FORMAT_VERSION = 1


@dataclass(kw_only=True)
class PodaConfig:
    format_version: int = FORMAT_VERSION
    method: str = "poda"
    labels: dict[str, str]  # Each label with its wording.
    granularity: str
    overlap: str
    threshold: float = 0.0
    target_format: str
    inference_prompt: str
    constrained: bool = True

    def poda_format(self, tokenizer: Any) -> PodaFormat:
        return PodaFormat(
            self.labels,
            target_format=self.target_format,
            use_instruction=bool(self.inference_prompt),
            tokenizer=tokenizer,
        )

    def save(self, folder: str | Path) -> None:
        text = json.dumps(asdict(self), indent=2, ensure_ascii=False)
        Path(folder, CONFIG_NAME).write_text(text + "\n", encoding="utf-8")

    @classmethod
    def load(cls, model: str | Path, **hub_options: Any) -> Self:
        """From a folder or a Hub id."""
        if Path(model).exists() and not Path(model, CONFIG_NAME).is_file():
            raise PodaError(f"{model} is not a trained model's folder: it has no {CONFIG_NAME}")
        try:
            path = cached_file(str(model), CONFIG_NAME, **hub_options)
        except OSError as error:
            reason = str(error).splitlines()[0]
            raise PodaError(
                f"{model} is neither a folder nor a poda-hf model on the Hub: {reason}"
            ) from error
        try:
            settings = json.loads(Path(path).read_bytes())
            if settings["format_version"] <= FORMAT_VERSION:
                return cls(**settings)
        except (ValueError, KeyError, TypeError) as error:
            raise PodaError(f"{path} is damaged: {error}") from error
        raise PodaError(
            f"{model} has checkpoint format {settings['format_version']}, and this poda-hf reads up to "
            f"{FORMAT_VERSION}; upgrade poda-hf"
        )
