"""`poda_run.json`: how a model came to be. It is uploaded, so it holds no text, path or token."""

import json
import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from huggingface_hub.utils import validate_repo_id

from poda_hf.errors import PodaError
from poda_hf.language import Language, language_of
from poda_hf.spans import Record

logger = logging.getLogger(__name__)

FACTS_NAME = "poda_run.json"
UNKNOWN_LANGUAGE = "und"

_LANGUAGE = re.compile(r"[a-z]{2,3}|multilingual")


@dataclass(kw_only=True)
class RunFacts:
    """What is not known stays empty."""

    method: str | None = None
    backbone: str | None = None  # A Hub id; None for a local folder.
    settings: dict[str, Any] = field(default_factory=dict)
    steps: int | None = None
    seconds: float | None = None
    versions: dict[str, str] = field(default_factory=dict)
    language: list[str] = field(default_factory=list)
    sentences: int | None = None
    mentions: dict[str, int] = field(default_factory=dict)
    members: dict[str, "RunFacts"] = field(default_factory=dict)
    teacher: "RunFacts | None" = None
    unlabeled_sentences: int | None = None
    eval_name: str | None = None
    eval_sentences: int | None = None
    scores: dict[str, Any] | None = None

    def save(self, folder: Path) -> None:
        known = asdict(self, dict_factory=lambda pairs: {k: v for k, v in pairs if v not in (None, {}, [])})
        text = json.dumps(known, indent=2, ensure_ascii=False)
        (folder / FACTS_NAME).write_text(text + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        """A model predicts without its facts, so their loss is no error."""
        try:
            return cls._from_json(json.loads((folder / FACTS_NAME).read_bytes()))
        except FileNotFoundError:
            return cls()
        except (ValueError, TypeError, AttributeError) as error:
            logger.warning("Ignoring %s, which is damaged: %s", folder / FACTS_NAME, error)
            return cls()

    @classmethod
    def _from_json(cls, saved: dict[str, Any]) -> Self:
        facts = cls(**{key.name: saved[key.name] for key in fields(cls) if key.name in saved})
        facts.members = {name: cls._from_json(member) for name, member in saved.get("members", {}).items()}
        facts.teacher = cls._from_json(saved["teacher"]) if saved.get("teacher") else None
        return facts

    def models(self) -> Iterator["RunFacts"]:
        """This model, or a committee's members at any depth."""
        if not self.members:
            yield self
        for member in self.members.values():
            yield from member.models()

    @property
    def holds_training_words(self) -> bool:
        return any(model.settings.get("label_words") == "frequent" for model in self.models())


def data_facts(records: Sequence[Record], language: Sequence[str] | None) -> dict[str, Any]:
    mentions = Counter(entity["label"] for record in records for entity in record["entities"])
    return {
        "language": checked_language(language) or _language_codes(records),
        "sentences": len(records),
        "mentions": dict(sorted(mentions.items())),
    }


def checked_language(codes: Sequence[str] | None) -> list[str]:
    """The Hub would refuse a card with any other code, and only once the training is over."""
    codes = [codes] if isinstance(codes, str) else list(codes or ())
    for code in codes:
        if not _LANGUAGE.fullmatch(code):
            raise PodaError(f"language is {code!r}; give ISO 639 codes such as en or zh, or multilingual")
    return codes


def hub_id(name: str | None) -> str | None:
    """The name, unless it is a place on this machine."""
    try:
        validate_repo_id(name or "")
    except ValueError:
        return None
    return None if Path(str(name)).exists() else name


def _language_codes(records: Sequence[Record]) -> list[str]:
    """The records' own codes; else English, unless the text shows otherwise."""
    codes = {record["language"] for record in records if isinstance(record.get("language"), str)}
    if named := sorted(filter(_LANGUAGE.fullmatch, codes)):
        return named
    return ["en" if language_of(records) is Language.ENGLISH else UNKNOWN_LANGUAGE]
