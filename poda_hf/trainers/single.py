"""Training and saving one model."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from accelerate import PartialState
from accelerate.state import AcceleratorState

from poda_hf.errors import PodaError
from poda_hf.models.backbones import load_model_config
from poda_hf.spans import Record
from poda_hf.trainers.arguments import PodaTrainingArguments
from poda_hf.trainers.base import SpanTrainer, refuse_to_overwrite
from poda_hf.trainers.poda import PodaTrainer
from poda_hf.trainers.pointer import PointerTrainer
from poda_hf.trainers.settings import training_arguments
from poda_hf.trainers.tagger import TaggerTrainer
from poda_hf.trainers.template_free import TemplateFreeTrainer

TRAINERS: dict[str, type[SpanTrainer]] = {
    trainer.method: trainer for trainer in (PodaTrainer, PointerTrainer, TemplateFreeTrainer, TaggerTrainer)
}


def method_for(backbone: str) -> str:
    return "poda" if load_model_config(backbone).is_encoder_decoder else "tagger"


def wants_to_resume(args: PodaTrainingArguments) -> bool:
    return str(args.resume_from_checkpoint).lower() not in ("none", "false", "")


def train_single(
    settings: Mapping[str, Any], records: Sequence[Record], evaluation: Sequence[Record] | None = None
) -> None:
    # The card's examples and the upload are for the end of a run, which may train many models.
    args = training_arguments({**settings, "widget_text": [], "push_to_hub": False})
    checkpoint = _checkpoint_to_resume(args)
    if not checkpoint:
        refuse_to_overwrite(args)
    with redirect_stdout(sys.stderr):  # The trainer prints its progress as if it were a result.
        trainer = TRAINERS[args.method](
            settings.get("model_name_or_path"), args, train_dataset=records, eval_dataset=evaluation
        )
        trainer.train(checkpoint)
        trainer.save_model()
    PartialState().wait_for_everyone()
    accelerator = trainer.accelerator
    del trainer  # It is held in cycles, which the next line collects, weights and all.
    accelerator.free_memory()
    AcceleratorState._reset_state()  # The next model may train in another precision.


def _checkpoint_to_resume(args: PodaTrainingArguments) -> str | None:
    if not wants_to_resume(args):
        return None
    asked = str(args.resume_from_checkpoint)
    if asked.lower() == "true":  # With none yet, start afresh, so that one command both starts and resumes.
        return _last_whole_checkpoint(Path(args.output_dir))
    if not Path(asked, "trainer_state.json").is_file():
        raise PodaError(f"{asked} is not a checkpoint to resume from; name a checkpoint-N folder, or `true`")
    return asked


def _last_whole_checkpoint(folder: Path) -> str | None:
    """A run that is killed while it saves leaves a checkpoint without its state, which is written last."""
    whole = [
        state.parent for state in folder.glob("checkpoint-[0-9]*/trainer_state.json") if state.stat().st_size
    ]
    return str(max(whole, key=lambda path: (len(path.name), path.name))) if whole else None
