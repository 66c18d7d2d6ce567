"""Seconds of `poda train` with its defaults, beside the PODA paper's recipe, whose first steps are timed."""

import argparse
import math
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from benchmarks.harness import isolated, print_table
from benchmarks.train import Stopwatch
from poda_hf import PodaTrainer
from poda_hf.readers import read_records
from poda_hf.trainers.settings import read_recipe, training_arguments

_RECIPE = Path(__file__).parents[1] / "trainers/poda_paper.yaml"
_WARM_UP_STEPS = 3


def default_run(file: str, flags: list[str]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        command = ["-m", "poda_hf", "train", "--train_file", file, "--output_dir", folder, *flags]
        subprocess.run([sys.executable, *command], check=True, stdout=sys.stderr)
        return {"run": "poda train", "seconds": round(time.perf_counter() - start)}


def papers_run(file: str, steps: int, bf16: bool) -> dict[str, Any]:
    recipe = read_recipe(_RECIPE)
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        own = {"output_dir": folder, "max_steps": _WARM_UP_STEPS + steps, "save_strategy": "no", "bf16": bf16}
        args = training_arguments(recipe | own | {"disable_tqdm": True})
        trainer = PodaTrainer(recipe["model_name_or_path"], args, train_dataset=read_records(file))
        trainer.add_callback(stopwatch := Stopwatch())
        trainer.train()
    step = (stopwatch.times[-1] - stopwatch.times[_WARM_UP_STEPS - 1]) / steps
    all_steps = math.ceil(len(trainer.train_dataset) * recipe["num_train_epochs"] / args.train_batch_size)
    name = f"the paper's recipe, {'bf16' if bf16 else 'fp32'}: {all_steps} steps of {step:.2f} s"
    return {"run": name, "seconds": round(all_steps * step)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to `poda train`.")
    parser.add_argument("file", help="a labelled file")
    parser.add_argument("--steps", type=int, default=15, help="of the paper's recipe, to time")
    args, flags = parser.parse_known_args()

    rows = [default_run(args.file, flags)]
    rows += [isolated(papers_run, args.file, args.steps, bf16) for bf16 in (False, True)]
    print_table([row | {"first row's lead": f"{row['seconds'] / rows[0]['seconds']:.1f}x"} for row in rows])


if __name__ == "__main__":
    main()
