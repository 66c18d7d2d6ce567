"""Training a token classifier."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from transformers import TrainerCallback

from poda_hf.errors import PodaError
from poda_hf.models.config import TaggerConfig
from poda_hf.models.tagger import load_tagger, tagging_tokenizer
from poda_hf.spans import Record, overlap_of
from poda_hf.targets.tagging import IGNORED, tag_layers
from poda_hf.trainers.arguments import PodaTrainingArguments
from poda_hf.trainers.base import SpanTrainer, wording_of
from poda_hf.trainers.collator import Collator
from poda_hf.trainers.packing import can_pack, packed_token_logits
from poda_hf.words import find_units, granularity_of

_EXAMPLES_FOR_PRIORS = 200


class TaggerCollator(Collator):
    """Its `labels` are [rows, tokens, layers]."""

    def __init__(self, tokenizer: Any, config: TaggerConfig) -> None:
        self.tokenizer, self._config, self.format = tokenizer, config, config.format(tokenizer)

    def __call__(self, records: Sequence[Record]) -> dict[str, torch.Tensor]:
        texts = self.format.tokenize([record["text"] for record in records])
        batch = self.pad(
            [
                (
                    text.input_ids,
                    self.format.classes(text, record["entities"], all_pieces=self._config.all_pieces),
                )
                for text, record in zip(texts, records, strict=True)
            ]
        )
        continues = torch.zeros_like(batch["input_ids"], dtype=torch.bool)
        for row, text in enumerate(texts):
            continues[row, [piece for pieces in text.pieces for piece in pieces[1:]]] = True
        return batch | {"continues_word": continues}

    def count_tokens(self, word: str) -> int:
        return self.format.count(word)

    def config(self, records: Sequence[Record]) -> TaggerConfig:
        return self._config


class SharedTypes(TrainerCallback):
    """Keeps B-x and I-x one vector apart, the same for every type, so each example of a type teaches both."""

    def __init__(self, layers: int) -> None:
        self.layers = layers

    @torch.no_grad()
    def on_step_end(self, args: Any, state: Any, control: Any, *, model: Any, **_: Any) -> None:
        for weight in (weight for weight in model.classifier.parameters() if weight.requires_grad):
            tags = weight.unflatten(0, (self.layers, -1))[:, 1:].unflatten(
                1, (-1, 2)
            )  # [layers, types, 2, ...]
            types = tags.mean(2, keepdim=True)
            tags.copy_(types + (tags - types).mean(1, keepdim=True))


class TaggerTrainer(SpanTrainer):
    method = "tagger"
    new_modules = ("classifier",)
    saved_dtype = torch.float32  # The stock pipeline runs a model as it was saved, and most CPUs lack bf16.

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.add_callback(SharedTypes(self.data_collator.format.layers))
        self._start_at_the_priors()

    @torch.no_grad()
    def _start_at_the_priors(self) -> None:
        """A new head's bias is zero, which leaves the encoder to supply the tags' frequencies.

        With very uneven ones, as in a nested layer, it does so by giving all tokens one state, and never recovers.
        """
        if self.model.classifier.bias.any():
            return
        examples, form = self.train_dataset, self.data_collator.format
        rows = range(0, len(examples), max(len(examples) // _EXAMPLES_FOR_PRIORS, 1))
        labels = self.data_collator([examples[row] for row in rows])["labels"]
        counts = [layer[layer != IGNORED].bincount(minlength=len(form.tags)) for layer in labels.unbind(2)]
        priors = torch.stack(counts).add(1).log()
        self.model.classifier.bias.copy_((priors - priors.mean(1, keepdim=True)).flatten())

    def make_collator(
        self, tokenizer: Any, records: Sequence[Record], args: PodaTrainingArguments
    ) -> Collator:
        granularity = granularity_of(records)
        layers = max(len(tag_layers(find_units(r["text"], granularity), r["entities"])) for r in records)
        config = TaggerConfig(
            labels=wording_of(records, args),
            granularity=granularity,
            overlap=overlap_of(records),
            layers=layers,
            all_pieces=args.label_all_pieces,
        )
        return TaggerCollator(tagging_tokenizer(tokenizer, granularity), config)

    def load_backbone(
        self, name: str | Path, collator: Any, *, dtype: torch.dtype, dropout: float | None
    ) -> Any:
        return load_tagger(name, collator.format.class_names, dtype=dtype, dropout=dropout)

    def run_model(self, model: Any, inputs: dict[str, Any]) -> tuple[Any, torch.Tensor]:
        if list(self.model.config.id2label.values()) != (names := self.data_collator.format.class_names):
            raise PodaError(f"the model's id2label must be {names}; or pass the backbone by its name")
        text = inputs["input_ids"], inputs["attention_mask"]
        if can_pack(self.model) and self.args.n_gpu <= 1:
            logits = packed_token_logits(model, self.model, *text)
        else:
            logits = model(input_ids=text[0], attention_mask=text[1]).logits
        logits = logits.unflatten(
            2, (inputs["labels"].shape[2], -1)
        ).float()  # [rows, tokens, layers, classes]
        labels = inputs["labels"].flatten(1)
        loss = F.cross_entropy(logits.flatten(1, 2).mT, labels, ignore_index=IGNORED, reduction="sum")
        loss = loss + self.args.cohesion * self.scarcity * _disagreement(
            logits, inputs["labels"], inputs["continues_word"]
        )
        return {"loss": loss / labels.ne(IGNORED).sum(), "logits": logits.flatten(1, 2)}, labels


def _disagreement(logits: torch.Tensor, labels: torch.Tensor, continues_word: torch.Tensor) -> torch.Tensor:
    """How far neighbouring pieces of one word or entity differ about the type.

    The stock pipeline takes each piece's tag as it comes. The tags' own loss stops teaching once a few sentences
    are known by heart, and unknown names then come out in bits; this one teaches the pieces to agree.
    """
    types = torch.cat([logits[..., :1], torch.logaddexp(logits[..., 1::2], logits[..., 2::2])], 3)
    types = types - types.mean(3, keepdim=True)
    tied = (continues_word[..., None] | (labels % 2 == 0) & (labels > 0)) & (labels != IGNORED)
    return (types.diff(dim=1).square().mean(3) * tied[:, 1:]).sum()
