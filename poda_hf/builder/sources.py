"""The public corpus files, from a local folder or from their pinned addresses."""

import csv
import hashlib
import logging
from pathlib import Path

from datasets import DownloadConfig, DownloadManager

from poda_hf.errors import PodaError

logger = logging.getLogger(__name__)

_TABLE = Path(__file__).with_name("sources.tsv").read_text(encoding="utf-8").splitlines()
PINS = {row["file"]: row for row in csv.DictReader(_TABLE, delimiter="\t")}


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def find_in(source: Path, file: str) -> Path:
    path = source / file
    if not path.is_file():
        raise PodaError(f"{path} is missing: the source folder must hold {file}")
    if sha256_of(path) != PINS[file]["sha256"]:
        # A holder's own copy is allowed, but must not pass for the benchmark unremarked.
        logger.warning("%s differs from the published file, so scores may not be comparable", path)
    return path


def download(file: str, config: DownloadConfig | None = None) -> Path:
    url, expected = PINS[file]["url"], PINS[file]["sha256"]
    # The address names a commit, so a cached copy needs no request.
    config = config.copy() if config else DownloadConfig(use_etag=False)
    config.download_desc = file
    try:
        path = Path(DownloadManager(download_config=config).download(url))
    except Exception as error:  # The HTTP client's errors share no base with OSError.
        raise PodaError(
            f"could not download {url} ({error.__cause__ or error}); --source reads a local copy instead"
        ) from error
    if (found := sha256_of(path)) != expected:
        path.unlink()  # Or the cache would serve it again.
        raise PodaError(f"{url} has sha256 {found}, not the pinned {expected}")
    return path
