"""`poda check`: what is in a labelled file, and what is wrong with it."""

import argparse
import json
from collections.abc import Sequence

from poda_hf.checking import check_records
from poda_hf.checking.printing import print_report
from poda_hf.cli.options import add_input_options
from poda_hf.readers import read_records
from poda_hf.spans import Record
from poda_hf.trainers.defaults import default_members
from poda_hf.trainers.methods import METHODS


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    parser.add_argument("file", metavar="FILE", help="a labelled file; - is standard input")
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    parser.add_argument(
        "--model_name_or_path",
        metavar="MODEL",
        help="the backbone whose tokenizer is tried (default: the first that `poda train` would choose)",
    )
    add_input_options(parser)
    args = parser.parse_args(argv)

    records = list(read_records(args.file, format=args.format, encoding=args.encoding))
    report = check_records(records, args.model_name_or_path or _first_backbone(records))
    if args.json:
        print(json.dumps(report, ensure_ascii=False))
    else:
        print_report(report)


def _first_backbone(records: Sequence[Record]) -> str:
    member, *_ = default_members(records).values()
    return member.get("model_name_or_path") or METHODS[member["method"]].backbone
