import json
from pathlib import Path

import pytest
import torch
from huggingface_hub import ModelCard

import poda_hf
from poda_hf import PodaTrainingArguments
from poda_hf.errors import PodaError
from poda_hf.trainers.single import TRAINERS
from tests.hub.stand_in import READ_TOKEN, WRITE_TOKEN
from tests.tiny import BACKBONE_OF, QUICK, RECORDS, flags, write_records


@pytest.fixture(scope="session")
def backbones(backbone):
    return {name: backbone(name) for name in ("t5", "flan", "bart", "roberta")}


@pytest.fixture
def train(backbones, hub, poda, tmp_path):
    data = write_records(tmp_path / "data.jsonl", RECORDS)
    usual = QUICK | {"train_file": data, "output_dir": tmp_path / "model", "push_to_hub": True}
    return lambda **settings: poda("train", *flags(usual | settings))


@pytest.fixture
def make(backbones, hub, tmp_path):
    def trainer(method="poda", name=None, **settings):
        args = PodaTrainingArguments(str(tmp_path / "model"), method=method, **QUICK | settings)
        return TRAINERS[method](name or backbones[BACKBONE_OF[method]], args, train_dataset=RECORDS)

    return trainer


def card_of(repo, revision=None):
    return ModelCard(repo.files(revision)["README.md"].decode())


def test_the_trainer_uploads_once_when_asked_and_only_the_model(make, hub, tmp_path):
    trainer = make(push_to_hub=True, hub_model_id="lab/ner", save_strategy="steps", save_steps=1)
    trainer.train()
    f1 = trainer.evaluate(RECORDS)["eval_f1"]
    trainer.save_model()
    assert not hub.repos

    (tmp_path / "model/predictions.jsonl").write_text(RECORDS[0]["text"])
    (tmp_path / "model/README.md").write_text("Notes on my data")
    commit = trainer.push_to_hub()
    repo = hub.repo("lab/ner")
    assert repo.private and commit.oid == repo.sha() and hub.calls.count("commit") == 1
    assert not [name for name in repo.files() if name.startswith(("checkpoint", "predictions", "adapter"))]
    assert (tmp_path / "model/README.md").read_text() == "Notes on my data"
    assert card_of(repo).data.eval_results[0].metric_value == round(f1, 4)


def test_a_committee_is_scored_before_its_one_push(train, backbones, hub, tmp_path, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    members = {name: {"model_name_or_path": backbones[name]} for name in ("roberta", "t5")}
    done = train(
        members=members,
        eval_file=tmp_path / "data.jsonl",
        hub_token=WRITE_TOKEN,
        hub_revision="first",
        hub_private_repo=False,
        language="cy",
        widget_text="Ann left Hull",
    )
    assert done.code == 0, done.err
    repo = hub.repo("ida/model")
    assert not repo.private and hub.calls.count("commit") == 1
    card = card_of(repo, "first")
    assert (card.data.language, card.data.widget[0]["text"]) == (["cy"], "Ann left Hull")
    assert f"{card.data.eval_results[0].metric_value:.3f}" in done.out.split("micro")[1].splitlines()[0]
    assert "| steps | 2 | 2 |" in card.text and "| PER | person | 3 |" in card.text
    for secret in (WRITE_TOKEN, str(tmp_path.parent), "Tom Reed"):
        assert not [name for name, data in repo.files("first").items() if secret.encode() in data]


def test_a_student_is_a_stock_tagger_that_names_its_teacher(train, backbones, hub, tmp_path):
    roberta = {"model_name_or_path": backbones["roberta"]}
    assert train(**roberta, student=roberta, unlabeled_file=tmp_path / "data.jsonl").code == 0
    repo = hub.repo("ida/model")
    assert "handler.py" not in repo.files()
    assert "on 4 labelled sentences" in card_of(repo).text and "(tagger) gave to 4" in card_of(repo).text


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"hub_token": "hf_wrong"}, "401"),
        ({"hub_token": READ_TOKEN}, "can only read"),
        ({"hub_model_id": "tom/new"}, "cannot create a repo under tom"),
        ({"hub_model_id": "tom/old"}, "403"),
        ({"hub_adapter_only": True}, "not on the Hub"),
        ({"language": "English"}, "ISO 639"),
    ],
)
def test_a_push_that_would_fail_stops_the_run_before_it_trains(
    train, backbones, hub, tmp_path, settings, message
):
    hub.add("tom/old", private=False)
    done = train(model_name_or_path=backbones["roberta"], **settings)
    assert done.code == 1 and message in done.err
    assert not (tmp_path / "model").exists() and len(hub.repos) == 1


def test_a_failed_push_says_how_to_finish(train, backbones, hub, poda):
    hub.faults["commit"] = 502
    done = train(model_name_or_path=backbones["roberta"], widget_text="Ann left Hull")
    assert done.code == 1
    hub.faults.clear()
    assert poda(*done.err.split("To upload it: poda ")[1].split()).code == 0
    assert card_of(hub.repo("ida/model")).data.widget[0]["text"] == "Ann left Hull"


@pytest.mark.parametrize(("method", "name"), [("poda", "flan"), ("pointer", "bart"), ("tagger", "roberta")])
def test_the_adapter_alone_gives_the_merged_weights(make, backbones, hub, poda, tmp_path, method, name):
    files = {path.name: path.read_bytes() for path in Path(backbones[name]).iterdir()}
    hub.add("lab/base", private=True).commit(files)
    trainer = make(
        method, "lab/base", lora_rank=4, learning_rate=1e-2, hub_adapter_only=True, widget_text=["Hi"]
    )
    trainer.train()
    trainer.push_to_hub()
    repo = hub.repo("ida/model")
    assert [name for name in repo.files() if "safetensors" in name] == ["adapter_model.safetensors"]
    assert (card_of(repo).data.base_model, "handler.py" in repo.files()) == ("lab/base", True)
    alone = poda_hf.pipeline("ida/model", cache_dir=tmp_path / "empty").model
    torch.testing.assert_close(alone.state_dict(), poda_hf.pipeline(tmp_path / "model").model.state_dict())

    assert poda("push", tmp_path / "model", "ida/model").code == 0
    assert not [name for name in repo.files() if "adapter" in name]


def test_a_step_checkpoint_is_merged_and_an_unusable_adapter_refused(make, models, hub, poda, tmp_path):
    make("tagger", lora_rank=4, save_strategy="steps").train()
    checkpoint = tmp_path / "model/checkpoint-2"
    assert "not on the Hub" in poda("push", checkpoint, "ida/ner", "--adapter_only").err
    assert "no adapter" in poda("push", models["tagger"], "ida/ner", "--adapter_only").err
    assert not hub.repos
    assert poda("push", checkpoint, "ida/ner").code == 0
    files = hub.repo("ida/ner").files()
    assert "model.safetensors" in files and json.loads(files["poda_run.json"])["steps"] == 2
    assert not [name for name, data in files.items() if str(tmp_path.parent).encode() in data]


def test_frequent_label_words_are_disclosed(train, backbones, hub):
    done = train(method="template_free", model_name_or_path=backbones["t5"], label_words="frequent")
    assert "words of the training text" in done.err
    assert "words from the training sentences" in card_of(hub.repo("ida/model")).text


def test_a_pipeline_does_not_upload_in_the_stock_way(models, hub):
    with pytest.raises(PodaError, match="poda push"):
        poda_hf.pipeline(models["tagger"]).push_to_hub("ida/ner")
