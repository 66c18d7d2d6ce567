"""`PodaTrainer`: a `Seq2SeqTrainer` that takes records and reports span F1."""

from collections.abc import Sequence
from typing import Any

from poda_hf.spans import Record
from poda_hf.trainers.arguments import PodaTrainingArguments
from poda_hf.trainers.base import wording_of
from poda_hf.trainers.collator import PodaCollator
from poda_hf.trainers.generator import GeneratorTrainer


class PodaTrainer(GeneratorTrainer):
    """`model` is a seq2seq model or its name. The datasets hold records: `text` and `entities`."""

    method = "poda"

    def make_collator(
        self, tokenizer: Any, records: Sequence[Record], args: PodaTrainingArguments
    ) -> PodaCollator:
        return PodaCollator(tokenizer, wording_of(records, args), **instruction_options(args))


def instruction_options(args: PodaTrainingArguments) -> dict[str, Any]:
    names = ("target_format", "num_orders", "use_instruction", "left_to_right_share", "seed")
    return {name: getattr(args, name) for name in names}
