"""`poda train`, which `accelerate launch train.py` calls too."""

import argparse
import logging
from collections.abc import Sequence

from poda_hf.cli.inference import is_main_process
from poda_hf.errors import PodaError
from poda_hf.extraction.loading import load_extractor
from poda_hf.extraction.streaming import predict_records
from poda_hf.models.hardware import use_all_cores
from poda_hf.reports.scores import print_scores
from poda_hf.scoring import score
from poda_hf.trainers.data import load_evaluation, load_train, load_unlabeled
from poda_hf.trainers.run import train_model
from poda_hf.trainers.settings import parse_flags, run_arguments, training_arguments

logger = logging.getLogger(__name__)


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    settings = parse_flags(argv)
    if (method := settings.pop("default_method", None)) and not settings.keys() & {
        "model_name_or_path",
        "members",
    }:
        settings.setdefault("method", method)
    if "output_dir" not in settings:
        raise PodaError("--output_dir is required")
    run, args = run_arguments(settings), training_arguments(settings)
    use_all_cores()
    records, evaluation = load_train(run), load_evaluation(run, required=args.do_eval)
    train_model(settings, records, evaluation, load_unlabeled(run))
    logger.info("Saved the model in %s", args.output_dir)
    if evaluation:
        predicted = list(predict_records(load_extractor(args.output_dir, device=args.device), evaluation))
        scores = score(*([record["entities"] for record in side] for side in (predicted, evaluation)))
        if is_main_process():
            print_scores(scores, as_json=False)
