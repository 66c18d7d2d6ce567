"""A whole run: from settings and records to a saved model of any method."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from accelerate import PartialState

from poda_hf.cards.model_card import save_card
from poda_hf.models.checkpoint import copy_model, remove, replacing_model
from poda_hf.models.facts import RunFacts, checked_language, data_facts
from poda_hf.spans import Record
from poda_hf.trainers.base import forget_checkpoints, refuse_to_overwrite
from poda_hf.trainers.committee import train_committee
from poda_hf.trainers.distillation import student_settings, train_student, unlabeled_sentences
from poda_hf.trainers.settings import run_arguments, training_arguments
from poda_hf.trainers.single import method_for, train_single, wants_to_resume
from poda_hf.trainers.stages import STAGES_FOLDER, inherited, train_stage


def train_model(
    settings: Mapping[str, Any],
    records: Sequence[Record],
    evaluation: Sequence[Record] | None = None,
    unlabeled: Iterable[Record] | None = None,
) -> None:
    """Saves the model in `settings["output_dir"]`. `evaluation` serves only a set `eval_strategy`.

    The card has no examples yet and nothing is uploaded, so a study that trains many models pays for neither.
    """
    settings = {"method": _default_method(settings), **settings}
    if settings["method"] != "committee" and unlabeled is None and not settings.get("stages_dir"):
        train_single(settings, records, evaluation)
        return
    run, args = run_arguments(settings), training_arguments(settings)
    output = Path(args.output_dir)
    checked_language(args.language)
    if not (wants_to_resume(args) and (output / STAGES_FOLDER).is_dir()):
        refuse_to_overwrite(args)
        PartialState().wait_for_everyone()
        forget_checkpoints(args)
    if unlabeled is not None:
        training_arguments(student_settings(settings))
        unlabeled = unlabeled_sentences(unlabeled, run.max_unlabeled, args.seed)

    if settings["method"] == "committee":
        result = train_committee(settings, records, evaluation)
    else:
        result = train_stage(
            settings,
            "the model" if unlabeled is None else "teacher",
            inherited(settings),
            records,
            evaluation,
        )
    facts = RunFacts.load(result)
    if unlabeled is not None:
        result = train_student(settings, result, records, unlabeled)
        facts = replace(RunFacts.load(result), teacher=facts, unlabeled_sentences=len(unlabeled))
    if args.should_save:
        with replacing_model(output) as folder:
            copy_model(result, folder)
            replace(facts, **data_facts(records, args.language)).save(folder)
        save_card(output)
        remove(output / STAGES_FOLDER)
    PartialState().wait_for_everyone()


def _default_method(settings: Mapping[str, Any]) -> str:
    names_backbone = settings.get("model_name_or_path") and not settings.keys() & {"method", "members"}
    return method_for(settings["model_name_or_path"]) if names_backbone else "committee"
