"""`poda quickstart`: the whole job on the sample that ships in the package."""

import argparse
import shlex
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console

from poda_hf.readers import read_records
from poda_hf.reports.highlight import highlighted
from poda_hf.reports.scores import print_scores
from poda_hf.scoring import score
lazy from poda_hf.cli import train
lazy from poda_hf.extraction.loading import load_extractor
lazy from poda_hf.extraction.streaming import predict_records

SAMPLE = Path(__file__).parents[1] / "sample"
_SHOWN = 10


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    parser.epilog = "Other flags are passed to `poda train`."
    parser.add_argument("--output_dir", default="runs/quickstart", help="default: %(default)s")
    args, training_flags = parser.parse_known_args(argv)

    flags = ["--train_file", str(SAMPLE / "train.jsonl"), "--output_dir", args.output_dir]
    train.main(parser, [*flags, "--max_steps", "100", "--save_strategy", "no", *training_flags])

    gold = list(read_records(SAMPLE / "test.jsonl"))
    extractor = load_extractor(args.output_dir)
    predicted = list(predict_records(extractor, gold))
    console = Console()
    for record in predicted[:_SHOWN]:
        console.print(highlighted(record, list(extractor.config.labels)))
    print(f"\nScores on {len(gold)} sentences that the model was not trained on:\n")
    print_scores(score([r["entities"] for r in predicted], [r["entities"] for r in gold]), as_json=False)
    print(f'\nTry your own:  echo "Ida left Leeds" | poda predict {shlex.quote(args.output_dir)} -')
