"""`poda demo`: a page on which to try a model."""

import argparse
import logging
import signal
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib.util import find_spec

from poda_hf.cli.inference import add_model_options, load_model
from poda_hf.cli.options import add_input_options
from poda_hf.cli.results import short_name
from poda_hf.errors import PodaError
lazy from poda_hf.demo.finder import Finder
lazy from poda_hf.demo.server import serving

logger = logging.getLogger(__name__)

_LOOPBACK = "127.0.0.1"


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    add_model_options(parser)
    parser.add_argument(
        "--host",
        default=_LOOPBACK,
        help="the address to listen on (default: %(default)s, this computer alone)",
    )
    parser.add_argument("--port", type=int, help="default: the first free one from 7860")
    add_input_options(parser)
    args = parser.parse_args(argv)
    if not args.host:
        parser.error("--host needs an address")
    if args.port is not None and not 0 < args.port < 65536:
        parser.error("--port is a number from 1 to 65535")
    if find_spec("gradio") is None:
        raise PodaError("the demo needs Gradio; install it with: pip install gradio")

    extractor = load_model(args)

    finder = Finder(extractor, format=args.format, encoding=args.encoding)
    with serving(finder, title=short_name(args.model), host=args.host, port=args.port) as page:
        if args.host not in (_LOOPBACK, "localhost", "[::1]"):
            logger.warning("There is no password: anyone who can reach %s can use the model.", args.host)
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that `kill` also deletes the uploads.
        print(page.local_url, flush=True)
        logger.info("Open that address in a browser. Ctrl+C stops the demo.")
        with redirect_stdout(sys.stderr):  # Gradio's farewell is no result.
            page.block_thread()
