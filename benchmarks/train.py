"""Examples a second of `PodaTrainer` and the stock `Seq2SeqTrainer`, on the same examples."""

import argparse
import sys
import tempfile
import time
from contextlib import redirect_stdout
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForSeq2SeqLM, Seq2SeqTrainer, Seq2SeqTrainingArguments, TrainerCallback

from benchmarks.harness import isolated, print_table
from poda_hf import PodaTrainer, PodaTrainingArguments
from poda_hf.readers import read_records
from poda_hf.trainers.methods import METHODS

_WARM_UP_STEPS = 3
_CONTESTANTS = {
    "ours": "PodaTrainer, defaults",
    "like": "Seq2SeqTrainer, same precision, LoRA and dropout",
    "full": "Seq2SeqTrainer, fp32, full fine-tuning",
}


class Stopwatch(TrainerCallback):
    def __init__(self) -> None:
        self.times: list[float] = []

    def on_step_end(self, *_: Any, **__: Any) -> None:
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        self.times.append(time.perf_counter())


def measure(args: argparse.Namespace, contestant: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        common = {
            "output_dir": folder,
            "max_steps": _WARM_UP_STEPS + args.steps,
            "per_device_train_batch_size": args.batch_size,
            "use_cpu": args.device == "cpu",
            "save_strategy": "no",
            "disable_tqdm": True,
        }
        trainer = PodaTrainer(
            args.model, PodaTrainingArguments(**common), train_dataset=read_records(args.file)
        )
        if contestant != "ours":
            trainer = _stock_trainer(trainer, args.model, common, like_ours=contestant == "like")
        trainer.add_callback(stopwatch := Stopwatch())
        trainer.train()
    seconds = stopwatch.times[-1] - stopwatch.times[_WARM_UP_STEPS - 1]
    return {
        "trainer": _CONTESTANTS[contestant],
        "examples/s": round(args.steps * args.batch_size / seconds, 2),
    }


def _stock_trainer(
    ours: PodaTrainer, name: str, common: dict[str, Any], *, like_ours: bool
) -> Seq2SeqTrainer:
    bf16 = like_ours and ours.args.bf16
    model = AutoModelForSeq2SeqLM.from_pretrained(
        name,
        dtype=torch.bfloat16 if bf16 else torch.float32,
        **({"dropout_rate": ours.args.dropout} if like_ours else {}),
    )
    if like_ours:
        rank = ours.args.lora_rank
        model = get_peft_model(
            model, LoraConfig(task_type="SEQ_2_SEQ_LM", r=rank, lora_alpha=rank, target_modules="all-linear")
        )
    return Seq2SeqTrainer(
        model,
        Seq2SeqTrainingArguments(**common, bf16=bf16, remove_unused_columns=False),
        data_collator=ours.data_collator,
        train_dataset=ours.train_dataset,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="a labelled file")
    parser.add_argument("--model", default=METHODS["poda"].backbone, help="a T5 backbone")
    parser.add_argument("--steps", type=int, default=20)
    parser.add_argument("--batch_size", type=int, default=8)
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    args = parser.parse_args()

    rows = [isolated(measure, args, contestant) for contestant in _CONTESTANTS]
    print_table(
        [row | {"first row's lead": f"{rows[0]['examples/s'] / row['examples/s']:.2f}x"} for row in rows]
    )


if __name__ == "__main__":
    main()
