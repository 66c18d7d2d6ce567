"""Flags that several commands share."""

import argparse
from pathlib import Path

from poda_hf.errors import PodaError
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


def protect_inputs(flag: str, output: str | None, *inputs: str) -> None:
    """Refuses an output that is one of the inputs, under whatever name."""
    files = [Path(name) for name in inputs if Path(name).is_file()]
    if output and Path(output).exists() and any(file.samefile(output) for file in files):
        raise PodaError(f"{flag} would overwrite {output}, which is being read")
