import json
import logging
import shutil

import pytest
import torch
from datasets import Dataset
from transformers import AutoModelForSeq2SeqLM, Seq2SeqTrainer, TrainerCallback

import poda_hf
from poda_hf import PodaTrainer, PodaTrainingArguments
from poda_hf.errors import PodaError
from poda_hf.trainers.packing import can_pack, packed_token_logits
from poda_hf.trainers.single import TRAINERS
from tests.tiny import BACKBONE_OF, BY_HEART, NESTED, QUICK, RECORDS, record, spans


@pytest.fixture
def make(backbone, tmp_path):
    def trainer(method="poda", name=None, records=RECORDS, **settings):
        args = PodaTrainingArguments(
            **{"output_dir": tmp_path / "model", **QUICK, "method": method, **settings}
        )
        return TRAINERS[method](backbone(name or BACKBONE_OF[method]), args, train_dataset=records)

    return trainer


def trained_weights(trainer):
    return {
        name: weight.detach() for name, weight in trainer.model.named_parameters() if weight.requires_grad
    }


def test_alone_in_a_script(backbone, tmp_path):
    data = Dataset.from_list(RECORDS)
    args = PodaTrainingArguments(tmp_path, **BY_HEART)
    trainer = PodaTrainer(
        AutoModelForSeq2SeqLM.from_pretrained(backbone("t5"), dropout_rate=0.0),
        args,
        train_dataset=data,
        eval_dataset=data,
    )
    assert isinstance(trainer, Seq2SeqTrainer)
    trainer.train()
    assert trainer.evaluate()["eval_f1"] == 1
    unlabelled = trainer.predict([{"text": row["text"]} for row in RECORDS])
    assert list(map(spans, unlabelled.predictions)) == [spans(row["entities"]) for row in RECORDS]


@pytest.mark.parametrize(
    ("method", "name"), [("poda", "t5"), ("poda", "bart"), ("pointer", "bart"), ("tagger", "roberta")]
)
def test_accumulation_gives_the_loss_and_the_weights_of_one_large_batch(make, method, name):
    common = {
        "dropout": 0.0,
        "optim": "sgd",
        "warmup_steps": 0,
        "learning_rate": 0.1,
        "max_steps": 1,
        "max_grad_norm": 0,
    }
    whole = make(method, name, RECORDS * 2, per_device_train_batch_size=8, **common)
    loss = whole.train().training_loss
    parts = make(
        method, name, RECORDS * 2, per_device_train_batch_size=2, gradient_accumulation_steps=4, **common
    )
    assert parts.train().training_loss == pytest.approx(loss, rel=1e-4)
    torch.testing.assert_close(trained_weights(parts), trained_weights(whole), atol=1e-5, rtol=1e-3)


@pytest.mark.parametrize("name", ["t5", "flan", "mt5"])
def test_packing_is_exact(make, name):
    trainer = make(name=name, lora_rank=0)
    batch, model = trainer.data_collator(RECORDS), trainer.model
    padded = model(**batch).loss
    packed = trainer.compute_loss(model, batch)
    torch.testing.assert_close(packed, padded)
    weights = list(model.parameters())
    torch.testing.assert_close(
        torch.autograd.grad(packed, weights), torch.autograd.grad(padded, weights), atol=1e-5, rtol=1e-3
    )


@pytest.mark.parametrize("name", ["roberta", "t5"])
def test_packing_is_exact_for_a_tagger(make, name):
    trainer = make("tagger", name, lora_rank=0)
    batch, model = trainer.data_collator(RECORDS), trainer.model
    ids, mask = batch["input_ids"], batch["attention_mask"]
    padded = model(input_ids=ids, attention_mask=mask).logits
    assert can_pack(model) and not mask.all()
    packed = packed_token_logits(model, model, ids, mask)
    torch.testing.assert_close(packed[mask.bool()], padded[mask.bool()], atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("lora_rank", [0, 4])
@pytest.mark.parametrize("name", ["t5", "flan", "mt5", "bart"])
def test_the_saved_model_is_a_stock_checkpoint_with_the_trained_logits(make, tmp_path, name, lora_rank):
    trainer = make(name=name, lora_rank=lora_rank, learning_rate=1e-2)
    trainer.train()
    trainer.save_model()
    batch = trainer.data_collator(RECORDS)
    reloaded = AutoModelForSeq2SeqLM.from_pretrained(tmp_path / "model")
    torch.testing.assert_close(
        reloaded(**batch).logits, trainer.model.eval()(**batch).logits, atol=1e-4, rtol=1e-4
    )
    settings = json.loads((tmp_path / "model/config.json").read_text())
    assert settings["tie_word_embeddings"] == (name in ("t5", "bart"))


@pytest.mark.parametrize("bf16", [False, True])
@pytest.mark.parametrize(
    ("method", "name"),
    [*BACKBONE_OF.items(), ("tagger", "rembert"), ("tagger", "t5"), ("template_free", "mt5")],
)
def test_a_lora_model_predicts_the_same_from_its_step_checkpoint_and_once_merged(
    make, tmp_path, method, name, bf16
):
    trainer = make(method, name, lora_rank=4, learning_rate=1e-2, save_strategy="steps", bf16=bf16)
    trainer.train()
    live = trainer.predict(RECORDS).predictions
    trainer.save_model()
    for folder in ("model", "model/checkpoint-2"):
        found = poda_hf.pipeline(tmp_path / folder, precision="fp32")([row["text"] for row in RECORDS])
        assert len(found) == len(live)
        if not bf16:  # An untrained model's choices are too close to survive rounding.
            assert list(map(spans, found)) == list(map(spans, live))


class Killed(Exception):
    pass


class KillAfterStepThree(TrainerCallback):
    def on_step_end(self, args, state, control, **_):
        if state.global_step == 3:
            raise Killed


@pytest.mark.parametrize("method", BACKBONE_OF)
def test_a_resumed_run_ends_as_an_unbroken_one(make, tmp_path, method):
    settings = {"max_steps": 6, "save_strategy": "steps", "save_steps": 2, "per_device_train_batch_size": 3}
    unbroken = make(method, output_dir=tmp_path / "unbroken", **settings)
    unbroken.train()
    broken = make(method, **settings)
    broken.add_callback(KillAfterStepThree)
    with pytest.raises(Killed):
        broken.train()
    resumed = make(method, **settings)
    resumed.train(resume_from_checkpoint=True)
    torch.testing.assert_close(trained_weights(resumed), trained_weights(unbroken))


@pytest.mark.parametrize("method", ["poda", "pointer", "tagger"])
def test_inner_entities_are_learnt(make, method):
    trainer = make(method, records=NESTED, **BY_HEART)
    trainer.train()
    assert trainer.evaluate(NESTED)["eval_f1"] == 1


@pytest.mark.parametrize("method", BACKBONE_OF)
def test_two_hundred_types_with_long_names(make, method):
    records = [record(f"The [w{number}|A_VERY_LONG_NAME_OF_TYPE_{number}] .") for number in range(200)]
    trainer = make(method, records=records, left_to_right_share=0)
    assert trainer.train().training_loss > 0
    (found,) = trainer.predict(records[:1]).predictions
    assert all(entity["label"].startswith("A_VERY_LONG") for entity in found)


def test_a_new_head_starts_at_each_layers_tag_frequencies(make):
    trainer = make("tagger", records=NESTED)
    outer, inner = trainer.model.classifier.bias.view(2, -1).softmax(1)
    tags = trainer.data_collator.format.tags
    assert inner[0] > outer[0] > outer[tags.index("B-LOC")]
    assert outer[tags.index("B-ORG")] > inner[tags.index("B-ORG")]


def test_a_nan_loss_stops_the_run(make):
    trainer = make(lora_rank=0)
    trainer.model.shared.weight.data.fill_(torch.nan)
    with pytest.raises(PodaError, match="NaN"):
        trainer.train()


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"fp16": True}, "NaN in fp16"),
        ({"swap_share": 2}, "from 0 to 1"),
        ({"alignment": "x"}, "choose from"),
    ],
)
def test_bad_arguments(setting, message):
    with pytest.raises(PodaError, match=message):
        PodaTrainingArguments(**setting)


def test_a_model_is_not_overwritten_unasked(make):
    make().save_model()
    with pytest.raises(PodaError, match="already holds a model"):
        make().train()
    assert make(overwrite_output_dir=True).train().global_step == 2


def test_steps_follow_the_datas_size(make):
    assert make(max_steps=-1).args.max_steps < make(max_steps=-1, records=RECORDS * 10).args.max_steps


def test_an_epoch_is_every_sentence_under_every_instruction(make):
    assert len(make(left_to_right_share=0).train_dataset) == len(RECORDS) * 3


def test_a_taggers_new_head_is_no_news_but_a_missing_layer_is(backbone, tmp_path, caplog, monkeypatch):
    from poda_hf.models.tagger import load_tagger

    monkeypatch.setattr(logging.getLogger("transformers"), "propagate", True)
    load_tagger(backbone("masked"), ["O", "B-X", "I-X"], dtype=torch.float32, dropout=0)
    assert not caplog.text
    shutil.copytree(backbone("masked"), cut := tmp_path / "cut")
    config = json.loads((cut / "config.json").read_text())
    (cut / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 2}))
    load_tagger(cut, ["O", "B-X", "I-X"], dtype=torch.float32, dropout=0)
    assert "lacks 16 weights" in caplog.text
