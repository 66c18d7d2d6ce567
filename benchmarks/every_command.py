"""Wall time and peak memory of every command on each of some labelled files, start-up included.

Give it a tiny backbone, so that the figures show the cost of all but the model.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.commands import run
from benchmarks.harness import print_table

_SWEEP = "{corpora: [custom], k: [5], splits: [1], methods: {only: {}}}"


def commands(file: str, backbone: str, folder: Path) -> Iterator[tuple[str, list[str]]]:
    """In an order in which each finds what it needs in `folder`."""
    model, found, data, recipe, new = (
        str(folder / name) for name in ("model", "found.jsonl", "data", "sweep.yaml", "new")
    )
    Path(recipe).write_text(_SWEEP, encoding="utf-8")
    brief = ["--model_name_or_path", backbone, "--max_steps", "60", "--learning_rate", "3e-3"]
    yield "convert", [file]
    yield "check", [file, "--model_name_or_path", backbone]
    yield "train", ["--train_file", file, "--output_dir", model, *brief]
    yield "predict", [model, file, "--output", found]
    yield "score", [file, found]
    yield "evaluate --report", [f"{new}.html", model, file]
    yield "suggest", [model, file]
    yield "crossval --folds 2", ["--train_file", file, "--output_dir", f"{new}-folds", *brief]
    yield "ensemble", [model, model, "--output_dir", f"{new}-ensemble"]
    yield "push --dry_run", [model, "user/model"]
    yield "dataset build", ["--train_file", file, "--eval_file", file, "--output_dir", data]
    yield "dataset push --dry_run", ["user/data", "--dataset_dir", data]
    yield "sweep", [recipe, "--dataset_name", data, "--output_dir", f"{new}-sweep", *brief]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backbone")
    parser.add_argument("files", nargs="+")
    args = parser.parse_args()

    rows: dict[str, dict[str, object]] = defaultdict(dict)
    for file in args.files:
        with tempfile.TemporaryDirectory() as folder:
            for name, arguments in commands(file, args.backbone, Path(folder)):
                cost = run(name, *name.split(), *arguments, environment={"TMPDIR": folder})
                rows[name] |= {f"{Path(file).stem}, {unit}": cost[unit] for unit in ("seconds", "peak MB")}
    print_table([{"command": name, **row} for name, row in rows.items()])


if __name__ == "__main__":
    main()
