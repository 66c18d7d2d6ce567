"""`poda crossval`: F1 from the training data alone, and the labels that held-out models dispute."""

import argparse
import json
import logging
from collections.abc import Sequence
from pathlib import Path

from poda_hf.cli.numbers import at_least, share
from poda_hf.files import open_output
from poda_hf.readers.writing import write_records
lazy from poda_hf.studies.crossval.summary import print_findings
lazy from poda_hf.studies.crossval.validation import cross_validate
lazy from poda_hf.studies.trial import check_settings
lazy from poda_hf.trainers.data import load_train, load_unlabeled
lazy from poda_hf.trainers.distillation import unlabeled_sentences
lazy from poda_hf.trainers.settings import parse_flags, run_arguments, training_arguments

logger = logging.getLogger(__name__)

_CURVE = (0.25, 0.5)


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    parser.allow_abbrev = False
    parser.usage = "%(prog)s --train_file F [options]"
    parser.epilog = "It also takes the flags of `poda train`: --train_file, --method, --config and the rest."
    parser.add_argument("--folds", type=at_least(2), default=5, metavar="N", help="default: 5")
    parser.add_argument(
        "--group_by", metavar="FIELD", help="the field that names a document (default: doc_id or the like)"
    )
    parser.add_argument(
        "--curve",
        type=share,
        nargs="*",
        metavar="SHARE",
        help="also train on these shares of the data, or on 0.25 and 0.5",
    )
    parser.add_argument("--disputes", type=at_least(0), default=10, metavar="N", help="to show (default: 10)")
    parser.add_argument("--json", action="store_true", help="print all as JSON, with every dispute")
    parser.add_argument(
        "--output_dir", type=Path, metavar="DIR", help="keeps the finished folds (default: runs/crossval)"
    )
    args, training_flags = parser.parse_known_args(argv)

    settings = parse_flags(training_flags)
    check_settings(settings)
    run, folder = run_arguments(settings), args.output_dir or Path("runs", "crossval")
    records, raw, seed = load_train(run), load_unlabeled(run), training_arguments(settings).seed
    findings, predicted = cross_validate(
        settings,
        records,
        folder / "folds",
        folds=args.folds,
        group_by=args.group_by,
        curve=() if args.curve is None else args.curve or _CURVE,
        unlabeled=None if raw is None else unlabeled_sentences(raw, run.max_unlabeled, seed),
    )
    with open_output(path := folder / "held_out.jsonl") as stream:
        pairs = zip(records, predicted, strict=True)
        write_records((record | {"entities": entities} for record, entities in pairs), stream)
    logger.info("The held-out predictions are in %s", path)
    if args.json:
        print(json.dumps(findings, ensure_ascii=False))
    else:
        print_findings(findings, args.disputes)
