"""`poda dataset build` and `poda dataset push`."""

import argparse
import logging
from collections.abc import Sequence

from poda_hf.cli.options import add_input_options
from poda_hf.cli.uploading import add_upload_options, destination_of, print_staged
from poda_hf.errors import PodaError
from poda_hf.hub.staging import staging_folder
lazy from poda_hf.builder import Inputs, PairOptions, build
lazy from poda_hf.hub.dataset import push_dataset, stage_dataset

logger = logging.getLogger(__name__)

_PAIR_FLAGS = ("target_format", "raw_labels", "num_orders", "seed")


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    summary = "write a folder that `datasets.load_dataset` reads"
    _add_build_options(actions.add_parser("build", help=summary, description=summary))
    summary = "upload built configs to the Hub"
    _add_push_options(actions.add_parser("push", help=summary, description=summary))
    args = parser.parse_args(argv)
    (_build if args.action == "build" else _push)(args)


def _add_push_options(parser: argparse.ArgumentParser) -> None:
    add_upload_options(parser)
    parser.add_argument(
        "configs",
        nargs="*",
        metavar="CONFIG",
        help="configs or corpora for the repo to hold (default: all built)",
    )
    parser.add_argument("--dataset_dir", metavar="DIR", default="poda_ner", help="(default: %(default)s)")


def _push(args: argparse.Namespace) -> None:
    destination = destination_of(args, "dataset")
    if args.dry_run:
        with staging_folder(keep=True) as folder:
            stage_dataset(args.dataset_dir, folder, destination, args.configs)
        print_staged(folder)
    else:
        print(push_dataset(args.dataset_dir, destination, args.configs).repo_url)


def _add_build_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "configs",
        nargs="*",
        metavar="CONFIG",
        help="conll_k10, conll_k10_s2, conll_full, conll_k10_pairs and the like, or a corpus for all of its "
        "configs: conll, mit_movie, mit_restaurant, wnut17, genia, multiconer, multiconer_<language>, or a "
        "name for your own files (default: every public corpus)",
    )
    parser.add_argument("--source", metavar="DIR", help="read the public corpora here instead of downloading")
    parser.add_argument("--output_dir", metavar="DIR", default="poda_ner", help="(default: %(default)s)")

    own = parser.add_argument_group("your own corpus, or your copy of ace05")
    own.add_argument("--train_file", metavar="FILE", help="labelled text, from which the shots are drawn")
    own.add_argument("--eval_file", metavar="FILE", help="becomes the validation split")
    own.add_argument("--test_file", metavar="FILE", help="becomes the test split")
    add_input_options(parser)

    pairs = parser.add_argument_group("the _pairs configs", argument_default=argparse.SUPPRESS)
    pairs.add_argument("--target_format", choices=("compact", "brackets"), help="(default: compact)")
    pairs.add_argument("--raw_labels", action="store_true", help="write PER rather than person")
    pairs.add_argument(
        "--num_orders",
        type=int,
        metavar="N",
        help="type orders besides left to right (default: all for up to 4 types, else 20)",
    )
    pairs.add_argument("--seed", type=int, help="draws the orders, not the shots (default: 42)")


def _build(args: argparse.Namespace) -> None:
    given = {"train": args.train_file, "validation": args.eval_file, "test": args.test_file}
    files = {split: [path] for split, path in given.items() if path is not None}
    pair_flags = {name: getattr(args, name) for name in _PAIR_FLAGS if name in args}
    if pair_flags and not any(name.endswith("_pairs") for name in args.configs):
        raise PodaError(f"--{next(iter(pair_flags))} applies only to configs such as conll_k10_pairs")
    if (args.format or args.encoding) and not files:
        raise PodaError("--format and --encoding apply only to your own files (--train_file)")

    counts = build(
        args.configs,
        output_dir=args.output_dir,
        inputs=Inputs(source=args.source, files=files, format=args.format, encoding=args.encoding),
        pair_options=PairOptions(**pair_flags),
    )
    splits, width = ("train", "validation", "test", "unlabeled"), max(map(len, ["config", *counts]))
    print("config".ljust(width) + "".join(f"{split:>12}" for split in splits))
    for name, rows in counts.items():
        print(name.ljust(width) + "".join(f"{rows.get(split, '-'):>12}" for split in splits))
    logger.info("Read one with datasets.load_dataset(%r, %r)", args.output_dir, next(iter(counts)))
