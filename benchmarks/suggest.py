"""Do suggested sentences teach more than random ones? Any flag of `poda train` holds for every model.

    python -m benchmarks.suggest --dataset_name poda_ner

On each split a model trains on the K-shot sample and suggests from the rest of train, whose gold labels stand in
for a person's. A stopped run goes on from its finished models.
"""

import argparse
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.harness import print_table
from poda_hf.builder.configs import SAMPLES, Config
from poda_hf.cli.suggest import POOL
from poda_hf.extraction.loading import load_extractor
from poda_hf.sampling import sample_records
from poda_hf.scoring import score
from poda_hf.spans import Record
from poda_hf.studies import suggest as suggesting
from poda_hf.studies.provenance import data_digest, digest
from poda_hf.studies.suggest.pool import sample_pool
from poda_hf.studies.trial import Trial, check_settings, remembered
from poda_hf.trainers.data import load_split
from poda_hf.trainers.settings import RunArguments, parse_flags
from poda_hf.words import find_words


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--dataset_name", default="poda_ner", help="it needs the corpus's _full config too")
    parser.add_argument("--corpus", default="conll")
    parser.add_argument("--k", type=int, default=5)
    parser.add_argument("--splits", type=int, nargs="+", default=SAMPLES)
    parser.add_argument("-n", type=int, default=20, help="sentences to add")
    parser.add_argument("--pool", type=int, default=POOL)
    parser.add_argument("--dev_size", type=int, default=1000, help="validation sentences to score on")
    parser.add_argument("--output_dir", type=Path, default=Path("runs", "suggest"))
    args, training_flags = parser.parse_known_args(argv)
    settings = parse_flags(training_flags)
    check_settings(settings)

    rows = [row for split in args.splits for row in measure(args, settings, split)]
    for arm in ("nothing", "random", "suggested"):
        own = [row for row in rows if row["added"] == arm]
        means = {name: fmean(row[name] for row in own) for name in ("sentences", "words", "mentions", "F1")}
        rows.append({"split": "mean", "added": arm, **means})
    print_table(
        [{name: round(x, 1) if isinstance(x, float) else x for name, x in row.items()} for row in rows]
    )
    print(f"\nSuggested less random: {rows[-1]['F1'] - rows[-2]['F1']:+.1f} F1")


def measure(args: argparse.Namespace, settings: Mapping[str, Any], split: int) -> list[dict[str, Any]]:
    def load(config: Config, part: str) -> list[Record]:
        return load_split(RunArguments(dataset_name=args.dataset_name, dataset_config_name=config.name), part)

    config = Config(args.corpus, args.k, split)
    shots, dev = load(config, "train"), sample_records(load(config, "validation"), args.dev_size, seed=0)
    labelled = [record["text"] for record in shots]
    rest = [record for record in load(Config(args.corpus), "train") if record["text"] not in labelled]

    def predict_and_suggest(trial: Trial, records: Sequence[Record]) -> list[Any]:
        pool = sample_pool(({"text": one["text"]} for one in rest), args.pool, seed=split, labelled=labelled)
        chosen = suggesting.suggest(load_extractor(trial.model, device=trial.device), pool, args.n, labelled)
        return [[one["entities"] for one in trial.predict(records)], [one["source_record"] for one in chosen]]

    chooser = digest(
        [path.read_text("utf-8") for path in sorted(Path(suggesting.__file__).parent.glob("*.py"))]
    )
    question = (args.n, args.pool, split, data_digest(rest), chooser)
    before, numbers = remembered(
        settings, args.output_dir, shots, dev, ask=predict_and_suggest, question=question
    )
    arms = {
        "nothing": [],
        "random": sample_records(rest, args.n, seed=split),
        "suggested": [rest[number - 1] for number in dict.fromkeys(numbers)],
    }
    rows = []
    for arm, added in arms.items():
        predicted = remembered(settings, args.output_dir, shots + added, dev) if added else before
        row = {
            "split": split,
            "added": arm,
            "sentences": len(added),
            "words": sum(len(find_words(record["text"])) for record in added),
            "mentions": sum(len(record["entities"]) for record in added),
            "F1": 100 * score(predicted, [record["entities"] for record in dev])["f1"],
        }
        logging.getLogger("poda_hf").info("%s", row)
        rows.append(row)
    return rows


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("poda_hf").setLevel(logging.INFO)
    main()
