"""Saving trained models as one that votes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from poda_hf.errors import PodaError
from poda_hf.models.checkpoint import copy_model
from poda_hf.models.config import MEMBERS_FOLDER, CommitteeConfig, load_config
from poda_hf.models.facts import RunFacts
from poda_hf.spans import OVERLAPS
from poda_hf.words import GRANULARITIES


def write_committee(folder: Path, members: Mapping[str, Path], *, voting: str, **settings: Any) -> None:
    """Copies each member's folder under its name. `settings` are more of `CommitteeConfig`'s."""
    configs = {name: load_config(path) for name, path in members.items()}
    first, *_ = configs.values()
    for name, config in configs.items():
        if config.labels.keys() != first.labels.keys():
            raise PodaError(
                f"members must have the same labels, but {members[name]} has {sorted(config.labels)} "
                f"and the first has {sorted(first.labels)}"
            )
    CommitteeConfig(
        labels=first.labels,
        granularity=max((config.granularity for config in configs.values()), key=GRANULARITIES.index),
        overlap=max((config.overlap for config in configs.values()), key=OVERLAPS.index),
        members=list(members),
        voting=voting,
        **settings,
    ).save(folder)
    facts = {name: RunFacts.load(path) for name, path in members.items()}
    language = sorted({code for member in facts.values() for code in member.language})
    RunFacts(method="committee", members=facts, language=language).save(folder)
    for name, path in members.items():
        copy_model(path, folder / MEMBERS_FOLDER / name)
