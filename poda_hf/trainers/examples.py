"""What the trainer iterates over."""

import logging
import random
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import torch
from torch.utils.data import Dataset
from transformers import TrainerCallback

from poda_hf.augment import Augmenter
from poda_hf.errors import PodaError
from poda_hf.readers import read_dataset
from poda_hf.spans import Record
from poda_hf.trainers.collator import INSTRUCTION_FIELD

logger = logging.getLogger(__name__)


def training_records(rows: Iterable[Mapping[str, Any]]) -> list[Record]:
    records = list(read_dataset(rows, "the training data"))
    if not any(record["text"].strip() for record in records):
        raise PodaError("the training data holds no text")
    left_out = 0
    for record in records:
        whole = [entity for entity in record["entities"] if not entity.get("fragments")]
        left_out += len(record["entities"]) - len(whole)
        record["entities"] = whole
    if left_out:
        logger.warning("Left out %d discontinuous entities, which a span cannot hold.", left_out)
    if not any(record["entities"] for record in records):
        raise PodaError("there are no labels: the training data holds no entity")
    return records


class EveryInstruction(Dataset, TrainerCallback):
    """One epoch: every record under every instruction. An example depends on its index and the epoch alone,
    so it is the same for any number of workers or ranks, and after a resume."""

    def __init__(self, records: Sequence[Record], instructions: int, augmenter: Augmenter, seed: int) -> None:
        self.records, self.instructions, self.augmenter, self.seed = records, instructions, augmenter, seed
        self._epoch = torch.zeros((), dtype=torch.long).share_memory_()  # Persistent workers read it too.

    def __len__(self) -> int:
        return len(self.records) * self.instructions

    def __getitem__(self, index: int) -> Record:
        if index >= len(self):
            raise IndexError(index)
        instruction, row = divmod(index, len(self.records))
        rng = random.Random(f"{self.seed} {int(self._epoch)} {index}")
        return {**self.augmenter(self.records[row], rng), INSTRUCTION_FIELD: instruction}

    def on_epoch_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._epoch.fill_(int(state.epoch or 0))
