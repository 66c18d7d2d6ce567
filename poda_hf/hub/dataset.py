"""Pushing a folder that `poda dataset build` wrote."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

from huggingface_hub import CommitInfo

from poda_hf.builder.card import Listing, card_for_hub, files_of, read_listing
from poda_hf.builder.configs import Config
from poda_hf.builder.corpora import PUBLIC, RESTRICTED
from poda_hf.cards.readme import README, signed
from poda_hf.errors import PodaError
from poda_hf.hub.repos import Destination
from poda_hf.hub.staging import link_or_copy, staging_folder

logger = logging.getLogger(__name__)

_DATA_FILE = re.compile(r"data/(?P<corpus>[\w-]+)/[\w.-]+\.parquet")


def push_dataset(source: str | Path, destination: Destination, names: Sequence[str] = ()) -> CommitInfo:
    """The repo then holds the named configs or corpora, by default all that are built, and no others."""
    _chosen(Path(source), names, public=destination.public)  # A refusal needs no token.
    destination = destination.resolved()
    with staging_folder() as folder:
        stage_dataset(source, folder, destination, names)
        return destination.upload(
            folder,
            message="Upload the dataset with poda-hf",
            is_ours=lambda name: bool(_DATA_FILE.fullmatch(name)),
        )


def stage_dataset(
    source: str | Path, folder: Path, destination: Destination, names: Sequence[str] = ()
) -> None:
    source = Path(source)
    listing = _chosen(source, names, public=destination.public)
    corpora = _corpora_in(listing)
    if restricted := sorted(corpora.intersection(RESTRICTED)):
        logger.warning("Keep the repo private: %s must not be redistributed.", ", ".join(restricted))
    if own := sorted(corpora.difference(PUBLIC, RESTRICTED)):
        logger.warning("This uploads the text of your own files, as %s.", ", ".join(own))
    for file in files_of(listing):
        link_or_copy(source / file, folder / file)
    (folder / README).write_bytes(signed(card_for_hub(source, listing, destination.repo_id)).encode())


def _chosen(source: Path, names: Sequence[str], *, public: bool) -> Listing:
    built = read_listing(source)
    if not built:
        raise PodaError(f"{source} holds no dataset; `poda dataset build` writes one")
    listing: Listing = {} if names else built
    for name in names:
        found = {config.name: built[config.name] for config in Config.select(name) if config.name in built}
        if not found:
            raise PodaError(f"{name} is not built in {source}")
        listing |= found
    restricted = sorted(_corpora_in(listing).intersection(RESTRICTED))
    if public and restricted:
        raise PodaError(
            f"the terms of {', '.join(restricted)} forbid a public copy; "
            "push to a private repo, or name only the other configs"
        )
    return listing


def _corpora_in(listing: Listing) -> set[str]:
    """By the files' folders, which stay the same if a config is renamed in the card."""
    corpora = set()
    for file in files_of(listing):
        if not (match := _DATA_FILE.fullmatch(file)):
            raise PodaError(
                f"the dataset's {README} lists {file!r}, which `poda dataset build` did not write"
            )
        corpora.add(match["corpus"])
    return corpora
