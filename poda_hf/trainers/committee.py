"""Training several models that vote."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from poda_hf.errors import PodaError
from poda_hf.models.checkpoint import JUDGE_FOLDER, replacing_model
from poda_hf.models.committee import write_committee
from poda_hf.models.config import check_member_name
from poda_hf.models.facts import hub_id
from poda_hf.spans import Record
from poda_hf.trainers.arguments import json_object
from poda_hf.trainers.defaults import default_members
from poda_hf.trainers.judge import judge_settings, train_judge
from poda_hf.trainers.methods import METHODS
from poda_hf.trainers.settings import Settings, checked, run_arguments, training_arguments
from poda_hf.trainers.single import method_for
from poda_hf.trainers.stages import claimed, inherited, stage_folder, train_stage


def train_committee(
    run: Mapping[str, Any], records: Sequence[Record], evaluation: Sequence[Record] | None
) -> Path:
    members = member_settings(run, records)
    for settings in members.values():  # A mistake in the last member's settings must not wait for its turn.
        training_arguments(settings)
    options, args = run_arguments(run), training_arguments(run)
    judge = judge_settings(options, records)
    trained = {name: train_stage(run, name, own, records, evaluation) for name, own in members.items()}
    settings = {"voting": options.voting, "threshold": args.threshold}
    if judge:
        settings |= {"judge_weight": judge.weight, "judge_backbone": hub_id(judge.model)}
    result = stage_folder(
        run, "committee", [(name, path.name) for name, path in trained.items()], settings, judge
    )
    with claimed(result) as finished:
        if args.should_save and not finished:
            with replacing_model(result) as folder:
                write_committee(folder, trained, **settings)
                if judge:
                    train_judge(judge.model, records, args.device).save(folder / JUDGE_FOLDER)
    return result


def member_settings(run: Mapping[str, Any], records: Sequence[Record]) -> dict[str, Settings]:
    """The run's settings hold for every member. They outrank our defaults, and yield to a member's own."""
    shared = {key: value for key, value in inherited(run).items() if key != "method"}
    if "members" in run:
        members = {
            name: shared | checked(own) for name, own in json_object(run["members"], "members").items()
        }
    else:
        backbone = shared.pop("model_name_or_path", None)
        members = {name: defaults | shared for name, defaults in default_members(records).items()}
        if backbone:  # It replaces the backbone of the first member that it suits.
            method = method_for(backbone)
            name = next((name for name in members if members[name]["method"] == method), "generator")
            members[name] = shared | {"method": method, "model_name_or_path": backbone}
    if not members:
        raise PodaError("members is empty")
    for name, settings in members.items():
        check_member_name(name)
        if "method" not in settings and "model_name_or_path" in settings:
            settings["method"] = method_for(settings["model_name_or_path"])
        if settings.get("method") not in METHODS:
            raise PodaError(f"the member {name!r} needs a method: one of {', '.join(METHODS)}")
    return members
