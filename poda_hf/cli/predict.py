"""`poda predict`: records with the entities that a model finds."""

import argparse
import json
from collections.abc import Sequence
from itertools import chain, islice

from poda_hf.cli.inference import add_inference_options, is_main_process, predictions
from poda_hf.cli.options import protect_inputs
from poda_hf.files import open_output
from poda_hf.readers import read_records


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    add_inference_options(parser, "texts, one a line, or any file that `poda convert` reads")
    parser.add_argument("--output", metavar="FILE", help="where to write (default: standard output)")
    args = parser.parse_args(argv)
    protect_inputs("--output", args.output, args.file)  # Guesses would take the place of its labels.

    records = read_records(args.file, format=args.format, encoding=args.encoding, labelled=False)
    first = list(islice(records, 1))  # A file that cannot be read fails before the model is loaded.
    with open_output(args.output if is_main_process() else None) as output:
        for record in predictions(args, chain(first, records)):
            for entity in record["entities"]:
                entity["text"] = record["text"][entity["start"] : entity["end"]]
            if is_main_process():
                print(json.dumps(record, ensure_ascii=False), file=output)
