"""`poda push`: a trained model to the Hub."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from poda_hf.cli.uploading import add_upload_options, destination_of, print_staged
from poda_hf.errors import PodaError
from poda_hf.hub.staging import staging_folder
lazy from poda_hf.hub.model import push_model, stage_model


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    parser.add_argument("model", metavar="MODEL", type=Path, help="a trained model's folder")
    add_upload_options(parser)
    parser.add_argument(
        "--adapter_only", action="store_true", help="the LoRA adapter, not the merged weights"
    )
    parser.add_argument(
        "--widget_text",
        nargs="+",
        action="extend",
        metavar="SENTENCE",
        help="what the card shows with its entities (default: those of the model's card)",
    )
    args = parser.parse_args(argv)
    if not args.model.is_dir():
        raise PodaError(f"{args.model} is not a folder")
    destination = destination_of(args, "model")

    options = {"adapter_only": args.adapter_only, "sentences": args.widget_text}
    if args.dry_run:
        with staging_folder(keep=True) as folder:
            stage_model(args.model, folder, destination, **options)
        print_staged(folder)
    else:
        print(push_model(args.model, destination, **options).repo_url)
