"""`poda sweep`: runs a recipe's grid of experiments, and makes tables and plots of it."""

import argparse
import logging
import re
from collections.abc import Sequence
from pathlib import Path

from poda_hf.errors import PodaError
from poda_hf.files import open_output
lazy from poda_hf.studies.sweep import plots, tables
lazy from poda_hf.studies.sweep.recipe import read_sweep
lazy from poda_hf.studies.sweep.results import Results
lazy from poda_hf.studies.sweep.running import Sweep
lazy from poda_hf.studies.sweep.selection import select
lazy from poda_hf.trainers.settings import parse_flags

logger = logging.getLogger(__name__)

_AXES = ("corpora", "k", "splits", "methods")


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    parser.allow_abbrev = False  # --method is a training flag, not short for --methods.
    parser.epilog = "Any other flag of `poda train`, after RECIPE, holds for every run."
    parser.add_argument("recipe", metavar="RECIPE", type=Path, help="a YAML file; see trainers/sweeps/")
    parser.add_argument("--output_dir", type=Path, metavar="DIR", help="default: runs/ and the recipe's name")
    parser.add_argument(
        "--results", type=Path, metavar="FILE", help="one row a finished run (default: DIR/results.jsonl)"
    )
    parser.add_argument(
        "--dataset_name", default="poda_ner", metavar="NAME", help="a folder or Hub id (default: poda_ner)"
    )
    for axis in _AXES:
        parser.add_argument(f"--{axis}", nargs="+", metavar="VALUE", help="run only these")
    parser.add_argument(
        "--shard", type=_shard, default=(1, 1), metavar="I/N", help="every Nth run, from the Ith"
    )
    parser.add_argument("--keep_models", action="store_true", help="keep each new run's model in its folder")
    parser.add_argument("--same_code", action="store_true", help="count only runs that this very code made")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--list", action="store_true", help="train nothing; say how each run stands")
    instead.add_argument("--tables_only", action="store_true", help="train nothing; write tables and plots")
    args, training_flags = parser.parse_known_args(argv)
    if not args.recipe.is_file():
        raise PodaError(f"{args.recipe} is not a file")

    recipe = read_sweep(args.recipe, parse_flags(training_flags))
    runs = select(
        recipe.runs, {axis: values for axis in _AXES if (values := getattr(args, axis))}, args.shard
    )
    folder = args.output_dir or Path("runs", args.recipe.stem)
    results = Results(folder, args.results or folder / "results.jsonl")
    sweep = Sweep(results, args.dataset_name, keep_models=args.keep_models, same_code=args.same_code)
    if args.list:
        for run in runs:
            print(run.config.name, run.method, sweep.status(run), sep="\t")
        return

    outcomes = {} if args.tables_only else sweep.run_all(runs)
    cells = tables.gather(recipe, sweep.row)
    page = tables.markdown(recipe, cells)
    with open_output(folder / "tables.md") as stream:
        stream.write(page)
    with open_output(folder / "tables.csv") as stream:
        tables.write_csv(cells, stream)
    plots.save_plots(cells, recipe.plot_against, folder / "plots")
    print(page, end="")
    for outcome, count in outcomes.items():
        logger.info("Runs %s: %d", outcome, count)
    logger.info("The tables and plots are in %s", folder)
    if failed := outcomes.get("failed"):
        raise PodaError(f"{failed} of {len(runs)} runs failed; the same command tries them again")


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise argparse.ArgumentTypeError("write 2/4 for the second of four shards")
    return int(match[1]), int(match[2])
