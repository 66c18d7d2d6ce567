"""`poda evaluate`: predicts on a labelled file and scores the result."""

import argparse
from collections.abc import Sequence

from poda_hf.cli.inference import add_inference_options, is_main_process, predictions
from poda_hf.readers import read_records
from poda_hf.reports.scores import print_scores
from poda_hf.scoring import score


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    add_inference_options(parser, "a labelled file")
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")
    parser.add_argument("--io", action="store_true", help="merge neighbours of one type, as IO tags do")
    args = parser.parse_args(argv)

    gold = list(read_records(args.file, format=args.format, encoding=args.encoding))
    predicted = [record["entities"] for record in predictions(args, gold)]
    if is_main_process():
        texts, references = ([record[key] for record in gold] for key in ("text", "entities"))
        print_scores(score(predicted, references, texts=texts, io=args.io), as_json=args.json)
