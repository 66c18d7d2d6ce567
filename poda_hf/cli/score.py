"""`poda score`: a file of predictions against a gold file."""

import argparse
from collections.abc import Sequence
from itertools import zip_longest

from poda_hf.cli.options import add_input_options
from poda_hf.cli.results import add_result_options, open_report, show_results
from poda_hf.errors import PodaError
from poda_hf.readers import read_records
from poda_hf.spans import Record


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    parser.add_argument("gold", metavar="GOLD", help="the labelled file; --format and --encoding describe it")
    parser.add_argument("predicted", metavar="PREDICTED", help="the same texts, with predicted entities")
    add_result_options(parser)
    add_input_options(parser)
    args = parser.parse_args(argv)
    if args.gold == args.predicted == "-":
        raise PodaError("only one of the two files can be standard input")

    gold = list(read_records(args.gold, format=args.format, encoding=args.encoding))
    predicted = list(read_records(args.predicted))
    _check_same_texts(gold, predicted, args.gold, args.predicted)
    with open_report(args.report, args.gold, args.predicted) as page:
        entities = [record["entities"] for record in predicted]
        show_results(args, gold, entities, page=page, names=(args.predicted, args.gold))


def _check_same_texts(
    gold: list[Record], predicted: list[Record], gold_name: str, predicted_name: str
) -> None:
    faults = []
    if len(gold) != len(predicted):
        faults.append(f"{gold_name} has {len(gold)} records but {predicted_name} has {len(predicted)}")
    for number, (one, other) in enumerate(zip(gold, predicted, strict=False), 1):
        if one["text"] != other["text"]:
            pairs = enumerate(zip_longest(one["text"], other["text"]))
            first = next(index for index, (left, right) in pairs if left != right)
            shown = slice(max(0, first - 20), first + 40)
            faults.append(
                f"the texts of record {number} differ: {one['text'][shown]!r} in {gold_name}, "
                f"{other['text'][shown]!r} in {predicted_name}"
            )
            break
    if faults:
        raise PodaError("; ".join(faults))
