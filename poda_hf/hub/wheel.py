"""This package as a wheel, for a repo to carry.

No index is known to hold it, and a requirement by name would install whatever someone else publishes under it.
"""

import base64
import hashlib
import re
from importlib.metadata import Distribution, PackageNotFoundError, distribution
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from poda_hf.errors import PodaError

WHEEL_PATTERN = "poda_hf-*.whl"

_PACKAGE = Path(__file__).parents[1]
# Named, since a checkout may also hold its user's files.
_CONTENT = (
    *(f"**/*.{suffix}" for suffix in ("py", "md", "jinja", "html", "css", "js")),
    "py.typed",
    "builder/sources.tsv",
    "sample/train.jsonl",
    "sample/test.jsonl",
)
_WHEEL = "Wheel-Version: 1.0\nGenerator: poda-hf\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def requirements() -> list[str]:
    return [line for line in _installed().requires or () if not re.search(r"\bextra\s*==", line)]


def write_wheel(folder: Path) -> str:
    """Gives the file's name. The same code gives the same bytes, so a second push has nothing to send."""
    installed = _installed()
    stem = f"poda_hf-{installed.version}"
    content = {
        path.relative_to(_PACKAGE.parent).as_posix(): path.read_bytes()
        for pattern in _CONTENT
        for path in sorted(_PACKAGE.glob(pattern))
    }
    about = {name: installed.read_text(name) for name in ("METADATA", "entry_points.txt", "licenses/LICENSE")}
    about["WHEEL"] = _WHEEL
    content |= {f"{stem}.dist-info/{name}": text.encode() for name, text in about.items() if text}
    record = f"{stem}.dist-info/RECORD"
    lines = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in content.items()]
    content[record] = "".join([*lines, f"{record},,\n"]).encode()

    path = folder / f"{stem}-py3-none-any.whl"
    with ZipFile(path, "w") as wheel:
        for name, data in content.items():
            entry = ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, data, ZIP_DEFLATED)
    return path.name


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def _installed() -> Distribution:
    try:
        return distribution("poda-hf")
    except PackageNotFoundError as error:
        raise PodaError(
            "a push needs poda-hf to be installed; run `pip install -e .` in its folder"
        ) from error
