"""`poda evaluate`: predicts on a labelled file and scores the result."""

import argparse
from collections.abc import Sequence

from poda_hf.cli.inference import add_inference_options, is_main_process, load_model, sharing_work
from poda_hf.cli.results import add_result_options, open_report, show_results
from poda_hf.readers import read_records
lazy from poda_hf.extraction.streaming import predict_records


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    add_inference_options(parser, "a labelled file")
    add_result_options(parser)
    args = parser.parse_args(argv)

    gold = list(read_records(args.file, format=args.format, encoding=args.encoding))
    with open_report(args.report if is_main_process() else None, args.file) as page:
        with sharing_work(args):
            extractor = load_model(args)
            # At 0, one pass serves both the chosen threshold and the report's curve.
            candidates = [record["entities"] for record in predict_records(extractor, gold, threshold=0)]
        if is_main_process():
            names, threshold = (args.model, args.file), extractor.config.threshold
            show_results(args, gold, candidates, page=page, names=names, threshold=threshold)
