"""`poda ensemble`: trained models, of any methods, saved as one that votes."""

import argparse
import logging
from collections.abc import Sequence
from pathlib import Path

from poda_hf.errors import PodaError
from poda_hf.voting import VOTINGS
lazy from poda_hf.cards.model_card import save_card
lazy from poda_hf.models.checkpoint import holds_model, replacing_model
lazy from poda_hf.models.committee import write_committee

logger = logging.getLogger(__name__)


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    parser.add_argument("models", nargs="+", type=Path, metavar="MODEL", help="trained models' folders")
    parser.add_argument("--output_dir", required=True, type=Path)
    parser.add_argument("--voting", choices=VOTINGS, default="hard", help="default: %(default)s")
    parser.add_argument("--overwrite_output_dir", action="store_true", help="replace a model that is there")
    args = parser.parse_args(argv)

    if missing := [path for path in args.models if not path.is_dir()]:
        raise PodaError(f"{missing[0]} is not a folder")
    if holds_model(args.output_dir) and not args.overwrite_output_dir:
        raise PodaError(
            f"{args.output_dir} already holds a model; choose another, or set --overwrite_output_dir"
        )
    with replacing_model(args.output_dir) as folder:
        write_committee(
            folder, {str(number): path for number, path in enumerate(args.models, 1)}, voting=args.voting
        )
    save_card(args.output_dir)  # Its examples wait for the push, which spares loading the members here.
    logger.info("Saved the ensemble in %s", args.output_dir)
