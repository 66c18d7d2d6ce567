"""Output that is whole or absent."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

from poda_hf.errors import PodaError


@contextmanager
def open_output(path: str | Path | None) -> Iterator[TextIO]:
    """Standard output for None or `-`; else a file that takes its name only once it is complete."""
    if path is None or str(path) == "-":
        yield sys.stdout
        return
    path = Path(path)
    if path.is_dir():
        raise PodaError(f"{path} is a folder; name a file to write")
    if path.exists() and not path.is_file():  # A pipe or a device must be written to, not replaced.
        with path.open("w", encoding="utf-8") as stream:
            yield stream
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder:
        partial = Path(folder, "partial")
        with partial.open("w", encoding="utf-8", newline="\n") as stream:
            yield stream
        if path.exists():
            partial.chmod(path.stat().st_mode)
        partial.replace(path)
