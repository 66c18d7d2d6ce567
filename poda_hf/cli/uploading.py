"""What `poda push` and `poda dataset push` share."""

import argparse
from pathlib import Path

from poda_hf.hub.staging import files_in
lazy from poda_hf.hub.repos import Destination


def add_upload_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("repo", metavar="REPO", help="user/name, or a name under your own account")
    parser.add_argument("--public", action="store_true", help="make a new repo public (default: private)")
    parser.add_argument("--revision", metavar="BRANCH", help="made if it is missing (default: main)")
    parser.add_argument(
        "--dry_run", action="store_true", help="upload nothing; print the staged folder's path and its files"
    )


def destination_of(args: argparse.Namespace, repo_type: str) -> Destination:
    return Destination(args.repo, public=args.public, revision=args.revision, repo_type=repo_type)


def print_staged(folder: Path) -> None:
    print(folder, *(f"  {name}" for name in files_in(folder)), sep="\n")
