"""`poda convert`: any labelled file as records, or for another tool."""

import argparse
from collections.abc import Sequence

from poda_hf.cli.options import add_input_options
from poda_hf.files import open_output
from poda_hf.readers import read_records
from poda_hf.readers.writing import WRITERS, write_records


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    parser.add_argument("file", metavar="FILE", help="a labelled file; - is standard input")
    parser.add_argument("--output", metavar="FILE", help="write here instead of standard output")
    parser.add_argument(
        "--to",
        choices=WRITERS,
        default="records",
        type=lambda name: name.lower().replace("_", "-"),
        help="the format to write (default: records)",
    )
    add_input_options(parser)
    args = parser.parse_args(argv)

    # Read to the end first, so that a fault in the file leaves no half of it in a pipe.
    records = list(read_records(args.file, format=args.format, encoding=args.encoding))
    with open_output(args.output) as stream:
        write_records(records, stream, format=args.to)
