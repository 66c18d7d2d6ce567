"""Wall time and peak memory of whole commands, start-up included."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.harness import megabytes, print_table
from poda_hf.readers import read_records


def run(name: str, *arguments: str, environment: dict[str, str] | None = None) -> dict[str, Any]:
    start = time.perf_counter()
    command = [sys.executable, "-m", "poda_hf", *arguments]
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=os.environ | (environment or {})
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    row = {
        "command": name,
        "seconds": round(time.perf_counter() - start, 2),
        "peak MB": megabytes(usage.ru_maxrss),
    }
    print(row, file=sys.stderr, flush=True)
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "file", help="a labelled file, whose texts are repeated to fill the inputs of predict"
    )
    parser.add_argument("--model", help="a trained model's folder; without one, predict is left out")
    parser.add_argument("--lines", nargs="*", type=int, default=[1, 10_000, 100_000])
    parser.add_argument(
        "--characters", nargs="*", type=int, default=[], help="sizes of one text, with and without spaces"
    )
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()

    rows = [run("poda --help", "--help"), run("poda convert", "convert", args.file)]
    texts = [record["text"] for record in read_records(args.file)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input.txt")
        for name, pieces in inputs(texts, args.lines, args.characters) if args.model else ():
            with path.open("w", encoding="utf-8") as file:
                file.writelines(pieces)
            rows.append(
                run(f"poda predict, {name}", "predict", args.model, str(path), "--device", args.device)
            )
    print_table(rows)


def inputs(texts: list[str], lines: list[int], characters: list[int]) -> Iterator[tuple[str, Iterable[str]]]:
    for count in lines:
        yield f"{count:,} lines", (f"{text}\n" for text in islice(cycle(texts), count))
    prose = " ".join(texts)
    for form, text in (("", prose), (" without spaces", "".join(prose.split()))):
        for count in characters:
            yield f"{count:,} characters{form}", islice(cycle(text), count)


if __name__ == "__main__":
    main()
