"""Pushing a model of any method. The command, the training flag and the trainers all come here."""

import logging
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from huggingface_hub import CommitInfo

from poda_hf.cards.examples import predict_examples
from poda_hf.cards.model_card import Home, is_stock, model_card, usage
from poda_hf.cards.readme import README, SPARE_README, header_of, is_users, signed, widget_sentences
from poda_hf.extraction.loading import load_extractor
from poda_hf.hub.model_files import stage_model_files
from poda_hf.hub.repos import Destination
from poda_hf.hub.staging import staging_folder
from poda_hf.hub.wheel import WHEEL_PATTERN, requirements, write_wheel
from poda_hf.models.checkpoint import REPO_FILES
from poda_hf.models.config import CONFIG_NAME, load_config
from poda_hf.models.facts import RunFacts
from poda_hf.spans import Record

logger = logging.getLogger(__name__)

_HANDLER = Path(__file__).with_name("handler.py")


def push_model(
    source: str | Path,
    destination: Destination,
    *,
    adapter_only: bool = False,
    sentences: Sequence[str] | None = None,
    examples: Sequence[Record] | None = None,
    message: str | None = None,
) -> CommitInfo:
    """The card shows `sentences`, or `examples` that the caller has already predicted."""
    destination = destination.resolved()
    with staging_folder() as folder:
        stage_model(
            source, folder, destination, adapter_only=adapter_only, sentences=sentences, examples=examples
        )
        return destination.upload(
            folder, message=message or "Upload the model with poda-hf", is_ours=_is_ours
        )


def stage_model(
    source: str | Path,
    folder: Path,
    destination: Destination,
    *,
    adapter_only: bool = False,
    sentences: Sequence[str] | None = None,
    examples: Sequence[Record] | None = None,
) -> None:
    """Fills `folder` with all that the repo is to hold."""
    source = Path(source)
    stage_model_files(source, folder, adapter_only=adapter_only)
    config, facts = load_config(source), RunFacts.load(source)
    if facts.holds_training_words:
        logger.warning("With label_words=frequent, %s holds words of the training text.", CONFIG_NAME)

    needs, wheel = requirements(), None
    if is_stock(config, adapter_only=adapter_only):
        needs = [line for line in needs if line.startswith("transformers")]
    else:
        (folder / _HANDLER.name).write_bytes(_HANDLER.read_bytes())
        wheel = write_wheel(folder)
    (folder / "requirements.txt").write_text("".join(f"{line}\n" for line in needs), encoding="utf-8")

    home, shown = (
        Home(destination.repo_id, destination.revision, wheel, adapter_only),
        widget_sentences(source),
    )
    if card := _users_card(source):
        card = card.replace(usage(config, shown, Home()), usage(config, shown, home))
    else:
        examples = examples or predict_examples(load_extractor(source), sentences or shown)
        card = signed(model_card(config, facts, examples, home))
    (folder / README).write_bytes(card.encode())


def _users_card(source: Path) -> str | None:
    """A README without a card's header may be anything, such as notes on the data."""
    path = source / README
    if not is_users(path):
        return None
    header = header_of(path)
    if header.get("library_name") == "peft":  # The blank form that peft leaves in a step checkpoint.
        return None
    if not header:
        logger.warning("%s has no readable YAML header, so a generated card goes in its place.", path)
        return None
    logger.warning("%s is yours, so it goes with its own text, scores and examples.", path)
    if (source / SPARE_README).is_file():
        logger.warning("The model has been saved since it was written: compare it with %s.", SPARE_README)
    return path.read_text(encoding="utf-8")


def _is_ours(name: str) -> bool:
    return any(fnmatch(name, pattern) for pattern in (*REPO_FILES, _HANDLER.name, WHEEL_PATTERN))
