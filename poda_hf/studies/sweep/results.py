"""The rows of finished runs. Each run's folder has its own, and the results file has them all."""

import json
import re
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from filelock import FileLock

from poda_hf.errors import PodaError
from poda_hf.studies.provenance import digest
from poda_hf.studies.sweep.recipe import Run

type Row = dict[str, Any]

ROW_FILE = "run.json"
_REQUIRED = {"key", "data", "code", "finished", "scores"}


class Results:
    def __init__(self, folder: Path, file: Path) -> None:
        self.folder, self.file = folder, file
        self._rows: list[Row] = []

    def folder_of(self, run: Run, row: Row) -> Path:
        name = "-".join(re.findall(r"[a-z0-9]+", run.method.lower()))[:40] or "run"
        return self.folder / "runs" / run.config.name / f"{name}-{_identity(row)}"

    def refresh(self) -> None:
        """Reads the file, and adds the rows that only a folder has. It never rewrites a line."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / ".results.lock"):
            content = self.file.read_bytes() if self.file.exists() else b""
            lines = enumerate(content.splitlines(), 1)
            rows = [_parse(line, f"{self.file}, line {number}") for number, line in lines if line.strip()]
            known = set(map(_identity, rows))
            paths = sorted(self.folder.glob(f"runs/*/*/{ROW_FILE}"))
            kept = (_parse(path.read_bytes(), str(path)) for path in paths)
            if new := [row for row in kept if _identity(row) not in known]:
                text = "".join(json.dumps(_without_paths(row)) + "\n" for row in new)
                self.file.parent.mkdir(parents=True, exist_ok=True)
                with self.file.open("ab", buffering=0) as stream:  # One write, which a kill cannot halve.
                    stream.write((b"" if content[-1:] in b"\n" else b"\n") + text.encode())
        self._rows = sorted(rows + new, key=lambda row: row["finished"])

    def find(self, run: Run, *, data: str | None = None, code: str | None = None) -> Row | None:
        """The latest row with this run's settings and, where they are given, this data and code."""
        key = run.key
        for row in reversed(self._rows):
            if row["key"] == key and data in (None, row["data"]) and code in (None, row["code"]):
                return row
        return None


def _identity(row: Row) -> str:
    return digest(row["key"], row["data"], row["code"])


def _parse(text: bytes, where: str) -> Row:
    try:
        row = json.loads(text)
    except ValueError:
        row = None
    if not isinstance(row, dict) or not row.keys() >= _REQUIRED:
        raise PodaError(f"{where} is not the result of a run; mend or delete it")
    return row


def _without_paths(value: Any) -> Any:
    """A backbone's folder is named by its last part alone."""
    if isinstance(value, dict):
        return {key: _without_paths(item) for key, item in value.items()}
    if isinstance(value, str):
        for path in (PurePosixPath(value), PureWindowsPath(value)):
            if path.is_absolute():
                return path.name
    return value
