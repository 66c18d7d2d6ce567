import pytest
import torch
from torch.utils.data import DataLoader
from transformers import AutoModelForSeq2SeqLM, Seq2SeqTrainer, Seq2SeqTrainingArguments

from poda_hf import PodaCollator
from poda_hf.errors import PodaError
from tests.tiny import QUICK, RECORDS


def sources(collator, batch):
    return collator.tokenizer.batch_decode(batch["input_ids"], skip_special_tokens=True)


def test_batches_are_padded_and_orders_vary(tokenizer):
    collator = PodaCollator(tokenizer("t5"), labels=["PER", "LOC"])
    batch = collator(RECORDS)
    assert batch.keys() == {"input_ids", "attention_mask", "labels"}
    assert batch["attention_mask"].eq(0).any() and batch["labels"].eq(-100).any()
    assert {sources(collator, collator(RECORDS))[0] for _ in range(40)} == {
        f"Following the order: {order}. Ida left Leeds."
        for order in ("from left to right", "person, location", "location, person")
    }


def test_draws_do_not_depend_on_workers_or_global_state(tokenizer):
    def epoch(workers):
        torch.seed()
        collator = PodaCollator(tokenizer("t5"), labels=["PER", "LOC"])
        rows = [*RECORDS, *reversed(RECORDS)]
        return [sources(collator, b) for b in DataLoader(rows, 4, collate_fn=collator, num_workers=workers)]

    assert epoch(0) == epoch(2)


def test_the_ablations(tokenizer):
    plain = PodaCollator(tokenizer("t5"), labels=["PER", "LOC"], num_orders=0)
    assert all("from left to right" in source for source in sources(plain, plain(RECORDS * 5)))
    bare = PodaCollator(tokenizer("t5"), labels=["PER", "LOC"], use_instruction=False)
    assert sources(bare, bare(RECORDS))[0] == "Ida left Leeds."


def test_an_unknown_label_is_refused(tokenizer):
    with pytest.raises(PodaError, match="'LOC' is not one of the labels"):
        PodaCollator(tokenizer("t5"), labels=["PER"])(RECORDS)


def test_under_a_stock_trainer(backbone, tokenizer, tmp_path):
    trainer = Seq2SeqTrainer(
        AutoModelForSeq2SeqLM.from_pretrained(backbone("t5")),
        Seq2SeqTrainingArguments(tmp_path, remove_unused_columns=False, **QUICK),
        data_collator=PodaCollator(tokenizer("t5"), labels=["PER", "LOC"]),
        train_dataset=RECORDS,
    )
    assert 0 < trainer.train().training_loss < 20
