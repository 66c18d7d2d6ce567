"""Runs each contestant in a process of its own, so that its peak memory is its own."""

import platform
import random
import resource
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

from poda_hf.readers import read_records
from poda_hf.spans import Record


def isolated(function: Callable[..., dict[str, Any]], *arguments: Any) -> dict[str, Any]:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        result = pool.submit(_with_peak_memory, function, *arguments).result()
    print(result, file=sys.stderr, flush=True)
    return result


def _with_peak_memory(function: Callable[..., dict[str, Any]], *arguments: Any) -> dict[str, Any]:
    return function(*arguments) | {"peak MB": megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)}


def megabytes(max_rss: int) -> int:
    return max_rss >> (20 if platform.system() == "Darwin" else 10)


def sample(path: str, size: int) -> list[Record]:
    records = list(read_records(path))
    return random.Random(1).sample(records, min(size, len(records)))


def print_table(rows: Sequence[dict[str, Any]]) -> None:
    """As Markdown, ready for docs/speed.md."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    for cells in (
        columns,
        ["---"] * len(columns),
        *([row.get(name, "") for name in columns] for row in rows),
    ):
        print("|", " | ".join(map(str, cells)), "|")
