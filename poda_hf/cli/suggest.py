"""`poda suggest`: the sentences of a raw text that are most worth labelling next."""

import argparse
from collections.abc import Sequence

from poda_hf.cli.inference import add_inference_options, is_main_process, load_model, sharing_work
from poda_hf.cli.numbers import at_least
from poda_hf.cli.options import protect_inputs
from poda_hf.files import open_output
from poda_hf.readers import read_records
lazy from poda_hf.studies.suggest import suggest
lazy from poda_hf.studies.suggest.export import write_suggestions
lazy from poda_hf.studies.suggest.pool import sample_pool, sentences

POOL = 2000


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    add_inference_options(parser, "texts, one a line, or any file that `poda convert` reads")
    parser.add_argument("-n", type=at_least(1), default=20, help="how many sentences (default: 20)")
    parser.add_argument(
        "--exclude",
        action="append",
        default=[],
        metavar="FILE",
        help="sentences that are labelled or were suggested already; may be repeated",
    )
    parser.add_argument(
        "--pool",
        type=at_least(1),
        metavar="N",
        help=f"the most sentences to run the model on (default: {POOL}, or ten times -n)",
    )
    parser.add_argument("--seed", type=int, default=0, help="draws the pool (default: 0)")
    parser.add_argument(
        "--to",
        choices=("records", "label-studio", "doccano"),
        default="records",
        type=lambda name: name.lower().replace("_", "-"),
        help="the format to write (default: records)",
    )
    parser.add_argument("--output", metavar="FILE", help="where to write (default: standard output)")
    args = parser.parse_args(argv)
    protect_inputs("--output", args.output, args.file, *args.exclude)

    done = (record for name in args.exclude for record in read_records(name, labelled=False))
    labelled = [sentence["text"] for sentence in sentences(done)]
    raw = read_records(args.file, format=args.format, encoding=args.encoding, labelled=False)
    with open_output(args.output if is_main_process() else None) as output, sharing_work(args):
        extractor = load_model(args)
        pool = sample_pool(raw, args.pool or max(POOL, 10 * args.n), seed=args.seed, labelled=labelled)
        suggestions = suggest(extractor, pool, args.n, labelled)
        if is_main_process():
            write_suggestions(suggestions, output, format=args.to)
