"""Records in, padded batches out, each record under an order that is drawn on the fly."""

import hashlib
import random
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import get_worker_info

from poda_hf.errors import PodaError
from poda_hf.models.config import ModelConfig, PodaConfig
from poda_hf.spans import Record, overlap_of
from poda_hf.targets.poda import PodaFormat
from poda_hf.targets.poda.orders import Order, choose_orders
from poda_hf.targets.tagging import IGNORED
from poda_hf.targets.vocabulary import Tokens
from poda_hf.targets.wording import Labels
from poda_hf.words import granularity_of

INSTRUCTION_FIELD = "instruction_index"

# A shuffled batch of this many rows hardly ever comes twice, so its content can seed its draws.
_ROWS_OF_A_UNIQUE_BATCH = 4


class Collator(ABC):
    """What the trainer asks of any method's collator."""

    tokenizer: Any
    instructions: Sequence[Order] = (None,)

    @abstractmethod
    def __call__(self, records: Sequence[Any]) -> dict[str, torch.Tensor]: ...

    @abstractmethod
    def count_tokens(self, word: str) -> int: ...

    @abstractmethod
    def config(self, records: Sequence[Record]) -> ModelConfig:
        """The settings with which a model trained on these records predicts."""

    def pad(self, examples: Sequence[tuple[Sequence[int], Sequence[Any]]]) -> dict[str, torch.Tensor]:
        sources, targets = (list(map(torch.tensor, side)) for side in zip(*examples, strict=True))
        return {
            "input_ids": pad_sequence(sources, batch_first=True, padding_value=self.tokenizer.pad_token_id),
            "attention_mask": pad_sequence(list(map(torch.ones_like, sources)), batch_first=True),
            "labels": pad_sequence(targets, batch_first=True, padding_value=IGNORED),
        }


class PodaCollator(Collator):
    """`labels` lists the labels, or maps each to its wording. See `PodaTrainingArguments` for the rest."""

    def __init__(
        self,
        tokenizer: Any,
        labels: Labels,
        *,
        target_format: str = "compact",
        num_orders: int | None = None,
        use_instruction: bool = True,
        left_to_right_share: float = 0.25,
        seed: int = 42,
    ) -> None:
        if not labels:
            raise PodaError("PodaCollator needs at least one label")
        if not 0 <= left_to_right_share < 1:
            raise PodaError(f"left_to_right_share is {left_to_right_share}; it must be from 0 to below 1")
        self.tokenizer, self.seed = tokenizer, seed
        self.format = PodaFormat(
            labels, target_format=target_format, use_instruction=use_instruction, tokenizer=tokenizer
        )
        orders = choose_orders(list(self.format.wording), num_orders, seed)
        repeats = max(round(len(orders) * left_to_right_share / (1 - left_to_right_share)), 1)
        self.instructions = [*[None] * repeats, *orders]
        self._times_seen: Counter[bytes] = Counter()

    def __call__(self, records: Sequence[Mapping[str, Any]]) -> dict[str, torch.Tensor]:
        if any("text" not in record or "entities" not in record for record in records):
            raise PodaError(
                "PodaCollator needs each row's `text` and `entities`; "
                "under a stock trainer, set remove_unused_columns=False"
            )
        return self.pad(list(map(self.example, records, self._draw(records), strict=True)))

    def example(self, record: Mapping[str, Any], order: Order) -> tuple[Tokens, Tokens]:
        sentence = self.format.sentence(record["text"])
        return self.format.source_tokens(sentence, order), self.format.target_tokens(
            sentence, record["entities"], order
        )

    def count_tokens(self, word: str) -> int:
        return self.format.vocabulary.count(word)

    def config(self, records: Sequence[Record]) -> PodaConfig:
        return PodaConfig(
            labels=self.format.wording,
            granularity=granularity_of(records),
            overlap=overlap_of(records),
            target_format=self.format.target_format,
            inference_prompt=self.format.prompt(),
        )

    def _draw(self, records: Sequence[Mapping[str, Any]]) -> list[Order]:
        """No shared random state is used: it would differ between workers and ranks, and after a resume."""
        if all(INSTRUCTION_FIELD in record for record in records):
            return [self.instructions[record[INSTRUCTION_FIELD]] for record in records]
        batch = hashlib.sha256(ascii([record["text"] for record in records]).encode()).digest()
        self._times_seen[batch] += 1
        # A worker forgets its counts every epoch, so tiny batches would keep their orders without this.
        worker = get_worker_info()
        salt = worker.seed if worker and len(records) < _ROWS_OF_A_UNIQUE_BATCH else 0
        rng = random.Random(f"{self.seed} {batch.hex()} {self._times_seen[batch]} {salt}")
        return rng.choices(self.instructions, k=len(records))
