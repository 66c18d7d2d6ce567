"""The folder that is uploaded. Files get there by name, so whatever else lies beside them stays at home."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp


@contextmanager
def staging_folder(*, keep: bool = False) -> Iterator[Path]:
    """`keep` leaves it for the user to look at, if all went well."""
    folder, done = Path(mkdtemp(prefix="poda-push-")), False
    try:
        yield folder
        done = True
    finally:
        if not (keep and done):
            shutil.rmtree(folder, ignore_errors=True)


def link_or_copy(source: Path, destination: Path) -> None:
    """For large files, which are never rewritten in place."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source.resolve(), destination)
    except OSError:
        shutil.copyfile(source, destination)


def files_in(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
