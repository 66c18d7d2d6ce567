"""A file or standard input as lines of text."""

import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory

from charset_normalizer import from_bytes

from poda_hf.errors import PodaError
from poda_hf.readers.reading import Reading, logger

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SAMPLE_BYTES = 1 << 20
_HEAD_LINES = 300
_HEAD_WIDTH = 2000
_UNDECODED = re.compile(r"[\udc80-\udcff]")


@dataclass(kw_only=True)
class Source(Reading):
    path: Path
    encoding: str | None = None

    @cached_property
    def sample(self) -> bytes:
        if self.path.is_dir():
            raise PodaError(f"{self.name} is a folder; name a file")
        with self.path.open("rb") as stream:
            sample = bytearray(stream.read(_SAMPLE_BYTES))
            while sample[-1:] >= b"\x80" and (more := stream.read(2)):  # Stop between two characters.
                sample += more
        return bytes(sample)

    @cached_property
    def head(self) -> list[str]:
        """How the first lines that are not blank begin, to tell the format by."""
        lines = (
            line.lstrip()[:_HEAD_WIDTH] if len(line) > _HEAD_WIDTH else line for line in self.filled_lines()
        )
        return list(islice(lines, _HEAD_LINES))

    def filled_lines(self) -> Iterator[str]:
        return (line for _, line in self.numbered_lines() if line.strip())

    def lines(self) -> Iterator[str]:
        """Lines with their ends as they were saved, since offsets count them."""
        self.encoding = self.encoding or self._detect_encoding()
        advice = f"is not {self.encoding} text; name its encoding with --encoding"
        try:
            with self.path.open(encoding=self.encoding, errors="surrogateescape", newline="") as stream:
                for number, line in enumerate(stream, 1):
                    if "\0" in line:
                        raise PodaError(f"{self.line(number)}: this holds a NUL character, or {advice}")
                    if not line.isascii() and _UNDECODED.search(line):
                        raise PodaError(f"{self.line(number)}: this {advice}")
                    yield line.removeprefix("\ufeff")  # Files joined with `cat` have one mark each.
        except LookupError:
            raise PodaError(f"unknown encoding {self.encoding!r}") from None
        except UnicodeError:
            raise PodaError(f"{self.name} {advice}") from None

    def numbered_lines(self) -> Iterator[tuple[int, str]]:
        return enumerate((line.rstrip("\r\n") for line in self.lines()), 1)

    def text(self) -> str:
        return "".join(self.lines())

    def _detect_encoding(self) -> str:
        # The library ranks by how tidy the text looks, which would turn a file rich in emoji into cp1252.
        matches = from_bytes(self.sample, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False)
        match = max(matches, key=lambda match: match.multi_byte_usage, default=None)
        if match is None or (match.encoding == "cp1252" and match.chaos > 0.2):
            raise PodaError(
                f"{self.name} is not UTF-8, UTF-16 or cp1252 text. Name its encoding with --encoding; "
                "save a workbook as CSV, and unpack an archive"
            )
        if match.encoding == "cp1252":
            logger.warning("%s: read as cp1252; if its letters look wrong, pass --encoding", self.name)
        return match.encoding


@contextmanager
def rereadable(path: str | Path) -> Iterator[Path]:
    """The path itself, or a copy on disk of standard input or a pipe, which can be read only once."""
    file = Path(path)
    if str(path) != "-" and not file.exists():
        raise PodaError(f"{path}: no such file")
    if str(path) != "-" and (file.is_file() or file.is_dir()):
        yield file
        return
    with TemporaryDirectory() as folder:
        copy = Path(folder, "input")
        with copy.open("wb") as target:
            if str(path) == "-":
                shutil.copyfileobj(sys.stdin.buffer, target)
            else:
                with file.open("rb") as pipe:
                    shutil.copyfileobj(pipe, target)
        yield copy
