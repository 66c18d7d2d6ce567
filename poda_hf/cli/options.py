"""Flags that several commands share."""

import argparse

from poda_hf.readers import FORMAT_NAMES


def add_input_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        metavar="NAME",
        help=f"the input's format, where its content misleads: {', '.join(FORMAT_NAMES)}",
    )
    parser.add_argument(
        "--encoding", metavar="NAME", help="the input's encoding, unless it is UTF-8, UTF-16 or cp1252"
    )
