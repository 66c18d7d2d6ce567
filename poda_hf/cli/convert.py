"""`poda convert`: any labelled file as records."""

import argparse
import json
from collections.abc import Sequence

from poda_hf.cli.options import add_input_options
from poda_hf.files import open_output
from poda_hf.readers import read_records


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    parser.add_argument("file", metavar="FILE", help="a labelled file; - is standard input")
    parser.add_argument("--output", metavar="FILE", help="write here instead of standard output")
    add_input_options(parser)
    args = parser.parse_args(argv)

    # Read to the end first, so that a fault in the file leaves no half of it in a pipe.
    records = list(read_records(args.file, format=args.format, encoding=args.encoding))
    with open_output(args.output) as stream:
        stream.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
