"""`PodaTrainer`: a `Seq2SeqTrainer` that takes records and reports span F1."""

import copy
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from peft.tuners.lora import LoraLayer
from transformers import EvalPrediction, Seq2SeqTrainer, set_seed
from transformers.trainer_utils import EvalLoopOutput

from poda_hf.augment import Augmenter
from poda_hf.errors import PodaError
from poda_hf.extraction.streaming import predict_records
from poda_hf.extraction.poda import PodaExtractor
from poda_hf.models.checkpoint import (
    T5_FAMILY,
    holds_model,
    load_generator,
    load_tokenizer,
    merged,
    save_checkpoint,
)
from poda_hf.readers import clean_record
from poda_hf.scoring import score
from poda_hf.spans import labels_of
from poda_hf.targets.wording import word_labels
from poda_hf.trainers.arguments import DEFAULT_BACKBONE, NO_PUSH, PodaTrainingArguments, step_budget
from poda_hf.trainers.collator import IGNORED, PodaCollator
from poda_hf.trainers.examples import EveryInstruction, training_records
from poda_hf.trainers.packing import enable_packing, packed_inputs
from poda_hf.windows import split_record


def refuse_to_overwrite(args: PodaTrainingArguments) -> None:
    if holds_model(args.output_dir) and not args.overwrite_output_dir:
        raise PodaError(
            f"{args.output_dir} already holds a model or a checkpoint; choose another output_dir, "
            "or set resume_from_checkpoint or overwrite_output_dir"
        )


class PodaTrainer(Seq2SeqTrainer):
    """`model` is a seq2seq model or its name. The datasets hold records: `text` and `entities`."""

    def __init__(
        self,
        model: Any = DEFAULT_BACKBONE,
        args: PodaTrainingArguments | None = None,
        data_collator: PodaCollator | None = None,
        train_dataset: Iterable[Mapping[str, Any]] | None = None,
        eval_dataset: Any = None,
        processing_class: Any = None,
        **trainer_options: Any,
    ) -> None:
        args = copy.copy(args) or PodaTrainingArguments()
        if not isinstance(args, PodaTrainingArguments):
            raise PodaError(f"PodaTrainer takes PodaTrainingArguments, not {type(args).__name__}")
        if train_dataset is None:
            raise PodaError("PodaTrainer needs a train_dataset; to predict alone, use poda_hf.pipeline")
        records = training_records(train_dataset)
        tokenizer = processing_class or getattr(data_collator, "tokenizer", None)
        tokenizer = tokenizer or load_tokenizer(getattr(model, "name_or_path", model))
        collator = data_collator or _make_collator(tokenizer, labels_of(records), args)
        self.poda_config = replace(
            collator.config(records), constrained=args.constrained, threshold=args.threshold
        )

        tokens = collator.format.vocabulary.tokens
        records = [
            part for record in records for part in split_record(record, lambda word: len(tokens(word)))
        ]
        if args.max_steps <= 0 and args.num_train_epochs <= 0:
            args.max_steps = step_budget(len(records))
        augmenter = Augmenter(
            records, swap=args.swap_share, crop=args.crop_share, capitals=args.capitals_share
        )
        examples = EveryInstruction(records, len(collator.instructions), augmenter, args.seed)
        super().__init__(
            model=_prepare_model(model, args),
            args=args,
            data_collator=collator,
            train_dataset=examples,
            eval_dataset=eval_dataset,
            processing_class=tokenizer,
            **trainer_options,
        )
        self.add_callback(examples)
        # DataParallel would cut packed rows apart.
        self._packs = self.model.config.model_type in T5_FAMILY and args.n_gpu <= 1
        if self._packs:
            enable_packing(self.model)
        self.model_accepts_loss_kwargs = True  # Has the trainer count target tokens for compute_loss.

    def train(self, resume_from_checkpoint: str | bool | None = None, **options: Any) -> Any:
        if not resume_from_checkpoint and self.state.global_step == 0:
            refuse_to_overwrite(self.args)
            self.accelerator.wait_for_everyone()
            # A later resume would take the replaced run's checkpoints for this run's.
            for stale in Path(self.args.output_dir).glob("checkpoint-*") if self.args.should_save else ():
                shutil.rmtree(stale)
        return super().train(resume_from_checkpoint, **options)

    def compute_loss(
        self, model: Any, inputs: dict[str, Any], return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        tokens = inputs["labels"].ne(IGNORED).sum()
        if self._packs:
            inputs = packed_inputs(self.model, inputs)
        outputs = model(**inputs)
        if self.compute_loss_func:
            loss = self.compute_loss_func(outputs, inputs["labels"], num_items_in_batch=num_items_in_batch)
        else:
            loss = self.label_smoother(outputs, inputs["labels"]) if self.label_smoother else outputs.loss
            # T5 and BART average over the tokens before them, whatever the accumulation and the other ranks.
            if num_items_in_batch is not None:
                loss = loss * tokens / num_items_in_batch.squeeze()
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
        rows = list(dataloader.dataset)
        extractor = PodaExtractor(
            merged(self.accelerator.unwrap_model(self.model)),
            self.processing_class,
            self.poda_config,
            precision="bf16" if self.args.bf16 else "fp32",
        )
        found = predict_records(
            extractor, rows, description=description, show_progress=not self.args.disable_tqdm
        )
        predictions = [record["entities"] for record in found]
        references, metrics = None, {}
        if all(row.get("entities") is not None for row in rows):
            references = [
                clean_record(row, f"row {number}")["entities"] for number, row in enumerate(rows, 1)
            ]
            scores = score(predictions, references)
            metrics = {name: scores[name] for name in ("precision", "recall", "f1", "macro_f1")}
            if self.compute_metrics:
                metrics |= self.compute_metrics(EvalPrediction(predictions, references))
        metrics = {f"{metric_key_prefix}_{name}": value for name, value in metrics.items()}
        return EvalLoopOutput(predictions, references, metrics, len(rows))

    def save_model(self, output_dir: str | None = None, _internal_call: bool = False) -> None:
        """Saves a stock checkpoint with merged weights. Step checkpoints keep the adapter, to resume from."""
        folder = output_dir or self.args.output_dir
        if _internal_call:
            super().save_model(folder, _internal_call)
            if self.args.should_save:
                self.poda_config.save(folder)
        elif self.args.should_save:
            model = merged(self.accelerator.unwrap_model(self.model))
            model.config.use_cache = True  # Training turned it off, which would slow stock `generate`.
            save_checkpoint(folder, model, self.processing_class, self.poda_config)

    def push_to_hub(self, *_: Any, **__: Any) -> None:
        raise PodaError(NO_PUSH)


def _make_collator(tokenizer: Any, labels: list[str], args: PodaTrainingArguments) -> PodaCollator:
    own_wording = args.label_wording if isinstance(args.label_wording, dict) else {}
    if unknown := own_wording.keys() - set(labels):
        raise PodaError(f"label_wording names {sorted(unknown)}, but the data's labels are {labels}")
    return PodaCollator(
        tokenizer,
        word_labels(labels, raw=args.raw_labels)
        | {label: str(words) for label, words in own_wording.items()},
        target_format=args.target_format,
        num_orders=args.num_orders,
        use_instruction=args.use_instruction,
        left_to_right_share=args.left_to_right_share,
        seed=args.seed,
    )


def _prepare_model(model: Any, args: PodaTrainingArguments) -> Any:
    # Frozen weights can stay in bf16; trained ones need fp32, or small updates would round away.
    dtype = torch.bfloat16 if args.bf16 and args.lora_rank else torch.float32
    if isinstance(model, str | Path):
        model = load_generator(model, dtype=dtype, dropout=args.dropout)
    if isinstance(model, PeftModel):
        return model
    if not args.lora_rank:
        return model.to(dtype)
    set_seed(args.seed)
    # The output head stays frozen: BART's is tied to its embeddings, and a trained copy is lost on reload.
    lora = LoraConfig(
        task_type="SEQ_2_SEQ_LM", r=args.lora_rank, lora_alpha=args.lora_rank, target_modules="all-linear"
    )
    model = get_peft_model(model.to(dtype), lora)
    for layer in model.modules():
        if isinstance(
            layer, LoraLayer
        ):  # peft would cast each input to fp32, and autocast would cast it back.
            layer.cast_input_dtype_enabled = False
    return model
