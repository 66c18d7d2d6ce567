"""`poda train`, which `accelerate launch train.py` calls too."""

import argparse
import logging
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from poda_hf.cards.examples import predict_examples
from poda_hf.cards.model_card import save_card
from poda_hf.cli.inference import is_main_process
from poda_hf.errors import PodaError
from poda_hf.extraction.loading import load_extractor
from poda_hf.extraction.streaming import predict_records
from poda_hf.hub.model import push_model
from poda_hf.hub.model_files import check_backbone
from poda_hf.hub.repos import Destination
from poda_hf.models.facts import RunFacts
from poda_hf.models.hardware import use_all_cores
from poda_hf.reports.scores import print_scores
from poda_hf.scoring import score
from poda_hf.spans import Record
from poda_hf.trainers.arguments import PodaTrainingArguments
from poda_hf.trainers.data import load_evaluation, load_train, load_unlabeled
from poda_hf.trainers.publishing import checked_destination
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
    if args.push_to_hub and args.hub_adapter_only and run.model_name_or_path and not run.unlabeled_file:
        check_backbone(run.model_name_or_path)
    destination = checked_destination(args) if args.push_to_hub and is_main_process() else None
    use_all_cores()
    records, evaluation = load_train(run), load_evaluation(run, required=args.do_eval)
    train_model(settings, records, evaluation, load_unlabeled(run))
    logger.info("Saved the model in %s", args.output_dir)
    if evaluation or is_main_process():
        examples = _try_out(args, evaluation, None if run.eval_file else run.dataset_config_name)
        if destination:
            _push(args, destination, examples)


def _try_out(
    args: PodaTrainingArguments, evaluation: Sequence[Record] | None, eval_name: str | None
) -> list[Record]:
    """Loads the saved model once, for its scores and its card's examples. Gives the examples."""
    folder = Path(args.output_dir)
    extractor = load_extractor(folder, device=args.device)
    predicted = list(predict_records(extractor, evaluation)) if evaluation else []
    if not is_main_process():
        return []
    if evaluation:
        scores = score(*([record["entities"] for record in side] for side in (predicted, evaluation)))
        facts = RunFacts.load(folder)
        replace(facts, scores=scores, eval_sentences=len(evaluation), eval_name=eval_name).save(folder)
        print_scores(scores, as_json=False)
    examples = predict_examples(extractor, args.widget_text)
    save_card(folder, examples)
    return examples


def _push(args: PodaTrainingArguments, destination: Destination, examples: Sequence[Record]) -> None:
    try:
        push_model(args.output_dir, destination, adapter_only=args.hub_adapter_only, examples=examples)
    except PodaError as error:
        command = ["poda", "push", args.output_dir, destination.repo_id]
        command += ["--public"] * destination.public + ["--adapter_only"] * args.hub_adapter_only
        command += ["--revision", destination.revision] if destination.revision else []
        raise PodaError(f"{error}\nThe model is saved. To upload it: {shlex.join(command)}") from error
