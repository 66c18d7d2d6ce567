"""What the trainers of all methods share: records in, span F1 out, and a checkpoint that predicts alone."""

import copy
import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import torch
from huggingface_hub import CommitInfo
from transformers import EvalPrediction, Trainer, set_seed
from transformers.trainer_utils import EvalLoopOutput

from poda_hf.cards.examples import predict_examples
from poda_hf.cards.model_card import save_card
from poda_hf.decoding.linear import resolve_precision
from poda_hf.errors import PodaError
from poda_hf.extraction.loading import make_extractor
from poda_hf.extraction.streaming import predict_records
from poda_hf.hub.model import push_model
from poda_hf.hub.model_files import check_backbone
from poda_hf.models.adapters import with_adapter, write_adapter
from poda_hf.models.backbones import load_tokenizer
from poda_hf.models.checkpoint import (
    ADAPTER_FOLDER,
    holds_model,
    merged,
    remove,
    replacing_model,
    write_model,
)
from poda_hf.models.facts import RunFacts, checked_language
from poda_hf.readers import read_dataset
from poda_hf.scoring import score
from poda_hf.spans import Record, labels_of
from poda_hf.targets.tagging import IGNORED
from poda_hf.targets.wording import word_labels
from poda_hf.trainers.arguments import PodaTrainingArguments
from poda_hf.trainers.augmenting import make_augmenter
from poda_hf.trainers.collator import Collator
from poda_hf.trainers.defaults import default_backbone
from poda_hf.trainers.examples import EveryInstruction, training_records
from poda_hf.trainers.methods import METHODS, scarcity
from poda_hf.trainers.publishing import checked_destination, destination_of, facts_of
from poda_hf.trainers.sparsity import FusedOptimizerLayout, skip_silent_neurons
from poda_hf.windows import split_record

logger = logging.getLogger(__name__)


def refuse_to_overwrite(args: PodaTrainingArguments) -> None:
    if holds_model(args.output_dir) and not args.overwrite_output_dir:
        raise PodaError(
            f"{args.output_dir} already holds a model or a checkpoint; choose another output_dir, "
            "or set resume_from_checkpoint or overwrite_output_dir"
        )


def forget_checkpoints(args: PodaTrainingArguments) -> None:
    """A later resume would take the replaced run's checkpoints for this run's."""
    for stale in Path(args.output_dir).glob("checkpoint-*") if args.should_save else ():
        remove(stale)


def wording_of(records: Sequence[Record], args: PodaTrainingArguments) -> dict[str, str]:
    labels = labels_of(records)
    own = args.by_label("label_wording", labels)
    return word_labels(labels, raw=args.raw_labels) | {label: str(words) for label, words in own.items()}


class SpanTrainer(Trainer):
    """`model` is a model or its name, by default the method's own backbone. The datasets hold records."""

    method: ClassVar[str]
    new_modules: ClassVar[tuple[str, ...]] = ()  # Those that a backbone lacks.
    saved_dtype: ClassVar[torch.dtype | None] = None

    def __init__(
        self,
        model: Any = None,
        args: PodaTrainingArguments | None = None,
        data_collator: Collator | None = None,
        train_dataset: Iterable[Mapping[str, Any]] | None = None,
        eval_dataset: Any = None,
        processing_class: Any = None,
        **trainer_options: Any,
    ) -> None:
        args = copy.copy(args) or PodaTrainingArguments(method=self.method)
        name = type(self).__name__
        if getattr(args, "method", None) != self.method:
            raise PodaError(f"{name} takes PodaTrainingArguments(method={self.method!r})")
        if train_dataset is None:
            raise PodaError(f"{name} needs a train_dataset; to predict alone, use poda_hf.pipeline")
        checked_language(args.language)
        self._scores: dict[int, dict[str, Any]] = {}  # For the card, by the step that was evaluated.
        self._seconds: float | None = None
        self.records = records = training_records(train_dataset)
        model = default_backbone(self.method, records) if model is None else model
        self.backbone_name = str(getattr(model, "name_or_path", model))
        collator = data_collator or self.make_collator(
            processing_class or load_tokenizer(self.backbone_name), records, args
        )
        self.poda_config = collator.config(records)
        shared = {"threshold", "constrained", "vote_orders"} & vars(self.poda_config).keys()
        self.poda_config = replace(self.poda_config, **{key: getattr(args, key) for key in shared})

        parts = [part for record in records for part in split_record(record, collator.count_tokens)]
        if args.max_steps <= 0 and args.num_train_epochs <= 0:
            args.max_steps = METHODS[self.method].step_budget(len(parts))
        self.scarcity = scarcity(len(parts))
        augmenter = make_augmenter(parts, args, self.backbone_name)
        examples = EveryInstruction(parts, len(collator.instructions), augmenter, args.seed)
        super().__init__(
            model=self._prepared(model, collator, args),
            args=args,
            data_collator=collator,
            train_dataset=examples,
            eval_dataset=eval_dataset,
            processing_class=collator.tokenizer,
            **trainer_options,
        )
        if args.device.type == "cpu" and not args.bf16:
            skip_silent_neurons(self.model)
        self.add_callback(FusedOptimizerLayout)
        self.add_callback(examples)
        self.model_accepts_loss_kwargs = True  # Has the trainer count target tokens for compute_loss.

    def make_collator(
        self, tokenizer: Any, records: Sequence[Record], args: PodaTrainingArguments
    ) -> Collator:
        raise NotImplementedError

    def load_backbone(
        self, name: str | Path, collator: Any, *, dtype: torch.dtype, dropout: float | None
    ) -> Any:
        raise NotImplementedError

    def run_model(self, model: Any, inputs: dict[str, Any]) -> tuple[Any, torch.Tensor]:
        """The outputs, with the mean loss over this batch's target tokens, and the labels that fit them."""
        return model(**inputs), inputs["labels"]

    def train(self, resume_from_checkpoint: str | bool | None = None, **options: Any) -> Any:
        if not resume_from_checkpoint and self.state.global_step == 0:
            refuse_to_overwrite(self.args)
            self.accelerator.wait_for_everyone()
            forget_checkpoints(self.args)
        self._scores.clear()
        output = super().train(resume_from_checkpoint, **options)
        self._seconds = None if resume_from_checkpoint else round(output.metrics["train_runtime"], 1)
        if self.args.load_best_model_at_end and self.state.best_model_checkpoint:
            self._scores = {self.state.global_step: self._scores.get(self.state.best_global_step, {})}
        return output

    def compute_loss(
        self, model: Any, inputs: dict[str, Any], return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        outputs, labels = self.run_model(model, inputs)
        if self.compute_loss_func:
            loss = self.compute_loss_func(outputs, labels, num_items_in_batch=num_items_in_batch)
        else:
            loss = self.label_smoother(outputs, labels) if self.label_smoother else outputs["loss"]
            # The models average over the tokens before them, whatever the accumulation and the other ranks.
            if num_items_in_batch is not None:
                loss = loss * labels.ne(IGNORED).sum() / num_items_in_batch.squeeze()
        if num_items_in_batch is not None and self.args.average_tokens_across_devices:
            loss = loss * self.accelerator.num_processes
        if not loss.isfinite().all():
            raise PodaError(
                f"the loss is NaN or infinite at step {self.state.global_step + 1}; lower learning_rate"
            )
        return (loss, outputs) if return_outputs else loss

    def evaluation_loop(
        self, dataloader: Any, description: str, *_: Any, metric_key_prefix: str = "eval", **__: Any
    ) -> EvalLoopOutput:
        """Serves `evaluate` and `predict`. Predictions are lists of entities, one for each row, in order."""
        data = dataloader.dataset
        labelled = all(
            row.get("entities") is not None or row.keys() & {"ner_tags", "tags", "spans"} for row in data
        )
        rows = list(read_dataset(data, "the evaluation data", labelled=labelled))
        precision = "bf16" if self.args.bf16 else "fp32"
        extractor = make_extractor(
            self._merged(), self.processing_class, self.poda_config, precision=precision
        )
        found = predict_records(
            extractor, rows, description=description, show_progress=not self.args.disable_tqdm
        )
        predictions = [record["entities"] for record in found]
        references, metrics = None, {}
        if labelled:
            references = [row["entities"] for row in rows]
            scores = score(predictions, references)
            if metric_key_prefix.startswith("eval"):
                self._scores[self.state.global_step] = {"scores": scores, "eval_sentences": len(rows)}
            metrics = {name: scores[name] for name in ("precision", "recall", "f1", "macro_f1")}
            if self.compute_metrics:
                metrics |= self.compute_metrics(EvalPrediction(predictions, references))
        metrics = {f"{metric_key_prefix}_{name}": value for name, value in metrics.items()}
        return EvalLoopOutput(predictions, references, metrics, len(rows))

    def save_model(self, output_dir: str | None = None, _internal_call: bool = False) -> None:
        """Saves a stock checkpoint with merged weights, and its card. Step checkpoints hold only the adapter."""
        folder = output_dir or self.args.output_dir
        if _internal_call:
            super().save_model(folder, _internal_call)
            if self.args.should_save:
                self.model.config.save_pretrained(folder)
                self.poda_config.save(folder)
                self._facts().save(Path(folder))
        elif self.args.should_save:
            self._save_whole(Path(folder))

    def push_to_hub(
        self,
        commit_message: str | None = None,
        blocking: bool = True,
        token: str | None = None,
        revision: str | None = None,
        private: bool | None = None,
    ) -> CommitInfo | None:
        """Saves the model and uploads it as `poda push` does. The other processes get None."""
        if not blocking:
            raise PodaError("push_to_hub always waits for its upload; leave blocking as it is")
        destination = destination_of(self.args, token=token, revision=revision, private=private)
        if not self.args.should_save:
            return None
        examples = self._save_whole(Path(self.args.output_dir))
        if not self.is_world_process_zero():
            return None
        return push_model(
            self.args.output_dir,
            destination,
            adapter_only=self.args.hub_adapter_only,
            examples=examples,
            message=commit_message,
        )

    def init_hf_repo(self, *_: Any, **__: Any) -> None:
        """Called under `push_to_hub=True`. The stock one creates a public repo; this one only checks."""
        if self.args.hub_adapter_only:
            check_backbone(self.backbone_name)
        if self.is_world_process_zero():
            self.hub_model_id = checked_destination(self.args).repo_id
            logger.warning(
                "Nothing is uploaded to %s until you call trainer.push_to_hub().", self.hub_model_id
            )

    def _push_from_checkpoint(self, checkpoint_folder: str) -> None:
        """The stock one uploads all of output_dir, at every checkpoint."""

    def create_model_card(self, *_: Any, **__: Any) -> None:
        raise PodaError("save_model writes the card; set language and widget_text in the arguments")

    def _save_whole(self, folder: Path) -> list[Record]:
        """Gives the card's examples. An empty `widget_text` saves the time that they take."""
        model, trained = self._merged(), self.accelerator.unwrap_model(self.model)
        # Training turned it off, which would slow stock `generate`. A T5 encoder alone refuses it.
        model.config.use_cache = model.can_generate()
        with replacing_model(folder) as staging:
            write_model(staging, model, self.processing_class, self.poda_config)
            self._facts().save(staging)
            if hasattr(trained, "peft_config"):
                write_adapter(staging / ADAPTER_FOLDER, trained)
        examples = []
        try:
            if self.args.widget_text != []:
                precision = resolve_precision("auto", model.device)
                extractor = make_extractor(
                    model, self.processing_class, self.poda_config, precision=precision
                )
                examples = predict_examples(extractor, self.args.widget_text)
        finally:  # The earlier model's card must not outlive it.
            save_card(folder, examples)
        return examples

    def _facts(self) -> RunFacts:
        facts = facts_of(self.args, self.backbone_name, self.records)
        step = self.state.global_step
        return replace(facts, steps=step, seconds=self._seconds, **self._scores.get(step, {}))

    def _merged(self) -> Any:
        # Without accelerate's autocast wrapper, which would tie a copy of the model to the original.
        model = self.accelerator.unwrap_model(self.model)
        wrapper = vars(model).pop("forward", None)
        try:
            return merged(model, self.saved_dtype) if hasattr(model, "peft_config") else copy.copy(model)
        finally:
            if wrapper:
                model.forward = wrapper

    def _prepared(self, model: Any, collator: Collator, args: PodaTrainingArguments) -> Any:
        set_seed(args.seed)
        # Frozen weights can stay in bf16; trained ones need fp32, or small updates would round away.
        dtype = torch.bfloat16 if args.bf16 and args.lora_rank else torch.float32
        if isinstance(model, str | Path):
            model = self.load_backbone(model, collator, dtype=dtype, dropout=args.dropout)
        if hasattr(model, "peft_config"):
            return model
        model = model.to(dtype)
        return with_adapter(model, args.lora_rank, new_modules=self.new_modules) if args.lora_rank else model
