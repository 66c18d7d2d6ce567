"""The `poda` command. Each subcommand is a module here with `main(parser, argv)`.

They import the slow libraries lazily, so that --help and a bad file do not wait for them.
"""

import argparse
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from poda_hf import __version__
from poda_hf.errors import PodaError

# Listed here, so that help needs no command's imports.
COMMANDS = {
    "quickstart": "train on the bundled sample and show what the model finds",
    "train": "train an extractor on labelled sentences",
    "predict": "find the entities in a file",
    "evaluate": "predict on a labelled file and score the result",
    "ensemble": "join trained models into one that votes",
    "score": "score a file of predictions against a gold file",
    "convert": "print a labelled file as records",
    "check": "say what is in a labelled file, and what is wrong with it",
    "crossval": "estimate F1 without a dev set, and find doubtful labels",
    "suggest": "pick the sentences most worth labelling next",
    "push": "upload a model to the Hub",
    "demo": "try a model in the browser",
    "dataset": "build or upload the few-shot benchmark datasets",
    "sweep": "run a grid of experiments",
}


def main(argv: Sequence[str] | None = None) -> None:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(
        prog="poda",
        usage="poda COMMAND [options]",
        description="Few-shot named entity recognition.\n\ncommands:\n"
        + "\n".join(f"  {name:<12}{summary}" for name, summary in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="see `poda COMMAND --help`")
    parser.add_argument("--version", action="version", version=f"poda-hf {__version__}")
    command = parser.parse_args(argv[:1]).command

    gc.set_threshold(100_000)  # Libraries and records live to the end; searching them for cycles is slow.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    logger = logging.getLogger("poda_hf")
    logger.handlers = [logging.StreamHandler()]
    # Under `accelerate launch`, one process speaks for all.
    logger.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.ERROR)
    try:
        subparser = argparse.ArgumentParser(prog=f"poda {command}", description=COMMANDS[command])
        import_module(f"poda_hf.cli.{command}").main(subparser, argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:  # `| head`: stop the interpreter from flushing into the closed pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (PodaError, OSError) as error:
        print(f"poda {command}: {error}", file=sys.stderr)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
