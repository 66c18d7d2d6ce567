import json
import weakref

import pytest

import poda_hf
from poda_hf.trainers import stages
from poda_hf.trainers.base import SpanTrainer
from poda_hf.trainers.committee import member_settings
from poda_hf.trainers.settings import read_recipe, training_arguments
from tests.tiny import BY_HEART, QUICK, RECORDS, ROOT, flags, spans, write_records


@pytest.fixture
def train(poda, tmp_path):
    data = write_records(tmp_path / "data.jsonl", RECORDS)
    return lambda **settings: poda(
        "train", *flags({"train_file": data, "output_dir": tmp_path / "model", **QUICK, **settings})
    )


@pytest.fixture
def members(backbone):
    return {
        "first": {"model_name_or_path": backbone("roberta")},
        "second": {"model_name_or_path": backbone("t5")},
    }


def method_in(folder):
    return json.loads((folder / "poda_config.json").read_text())["method"]


@pytest.mark.parametrize(("name", "method"), [("t5", "poda"), ("roberta", "tagger")])
def test_a_backbone_picks_its_method(train, backbone, tmp_path, name, method):
    done = train(model_name_or_path=backbone(name), eval_file=tmp_path / "data.jsonl")
    assert (done.code, method_in(tmp_path / "model")) == (0, method)
    assert done.out.split()[:2] == ["type", "precision"]


def test_a_member_is_freed_before_the_next_one_trains(train, members, monkeypatch):
    models, alive, stock = [], [], SpanTrainer.train

    def watched(trainer, *arguments):
        alive.append(sum(model() is not None for model in models))
        models.append(weakref.ref(trainer.model))
        return stock(trainer, *arguments)

    monkeypatch.setattr(SpanTrainer, "train", watched)
    assert train(members=json.dumps(members)).code == 0
    assert alive == [0, 0]


def test_flags_outrank_a_recipe(train, backbone, tmp_path):
    (tmp_path / "recipe.yaml").write_text("threshold: 2e-1\ntarget_format: brackets\nsave_strategy: no\n")
    assert (
        train(
            config=tmp_path / "recipe.yaml", model_name_or_path=backbone("t5"), target_format="compact"
        ).code
        == 0
    )
    saved = json.loads((tmp_path / "model/poda_config.json").read_text())
    assert (saved["threshold"], saved["target_format"]) == (0.2, "compact")
    assert saved["inference_prompt"] == "Following the order: from left to right. "


@pytest.mark.parametrize("recipe", sorted((ROOT / "trainers").glob("*.yaml")), ids=lambda path: path.stem)
def test_the_recipes_are_valid(recipe):
    settings = read_recipe(recipe)
    members = member_settings(settings, RECORDS).values() if settings["method"] == "committee" else [settings]
    assert all(training_arguments(member).learning_rate > 0 for member in members)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"train_file": "absent.jsonl"}, "absent.jsonl"),
        ({"max_steps": "many"}, "invalid int"),
        ({"members": {"a": {"lerning_rate": 1}}}, "'lerning_rate' is not a setting"),
        ({"members": {"../a": {"method": "tagger"}}}, "a member's name"),
        ({"judge_weight": -1}, "judge_weight is -1"),
        ({"names_file": "absent.yaml"}, "absent.yaml"),
    ],
)
def test_mistakes_are_named(train, tmp_path, settings, message):
    done = train(**settings)
    assert done.code == 1 and message in done.err
    assert not (tmp_path / "model/poda_config.json").exists()


def test_a_committee_resumes_member_by_member(train, members, tmp_path, monkeypatch):
    real, started = stages.train_single, []

    def killed_in_the_second(settings, *data):
        started.append(settings["method"])
        if len(started) == 2:
            raise KeyboardInterrupt
        real(settings, *data)

    monkeypatch.setattr(stages, "train_single", killed_in_the_second)
    assert train(members=members).code == 130
    assert "already holds" in train(members=members).err
    assert train(members=members, resume_from_checkpoint="true").code == 0
    assert started == ["tagger", "poda", "poda"]
    assert len(poda_hf.pipeline(tmp_path / "model").extractor.members) == 2
    assert not list((tmp_path / "model").glob("checkpoint-*"))


def test_overwriting_leaves_nothing_of_the_old_model_and_all_else(train, members, backbone, tmp_path):
    assert train(model_name_or_path=backbone("t5")).code == 0
    (tmp_path / "model/notes.txt").write_text("mine")
    assert train(members=members, overwrite_output_dir=True).code == 0
    assert not (tmp_path / "model/model.safetensors").exists()
    assert (tmp_path / "model/notes.txt").read_text() == "mine"


def test_a_student_learns_from_unlabelled_text(train, members, backbone, tmp_path):
    (tmp_path / "raw.txt").write_text("".join(row["text"] + "\n" for row in RECORDS[:2] * 2))
    student = {"model_name_or_path": backbone("roberta"), "learning_rate": BY_HEART["learning_rate"]}
    done = train(
        **BY_HEART, members={"only": members["first"]}, student=student, unlabeled_file=tmp_path / "raw.txt"
    )
    assert (done.code, method_in(tmp_path / "model")) == (0, "tagger")
    assert "of 2 sentences" in done.err
    assert spans(poda_hf.pipeline(tmp_path / "model")(RECORDS[0]["text"])) == spans(RECORDS[0]["entities"])


def test_runs_that_share_a_stages_dir_train_a_model_once(train, members, tmp_path):
    shared = {"stages_dir": tmp_path / "stages"}
    assert train(members=members, **shared).code == 0
    alone = train(**members["first"], **shared, output_dir=tmp_path / "alone")
    assert (alone.code, method_in(tmp_path / "alone")) == (0, "tagger")
    assert "Reusing" in alone.err
    assert "Reusing" not in train(**members["first"], **shared, seed=7, output_dir=tmp_path / "other").err


def test_a_tagger_learns_the_names_in_a_file(train, backbone, tmp_path):
    (tmp_path / "names.yaml").write_text("LOC:\n- No\n- Quito\nPER: [Zed]\n", encoding="utf-8-sig")
    settings = BY_HEART | {"swap_share": 0.8, "names_file": tmp_path / "names.yaml"}
    assert train(model_name_or_path=backbone("roberta"), **settings).code == 0
    found = poda_hf.pipeline(tmp_path / "model")(["Zed left No .", "Quito is far from No ."])
    assert list(map(spans, found)) == [[(0, 3, "PER"), (9, 11, "LOC")], [(0, 5, "LOC"), (18, 20, "LOC")]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("ORG: [Acme]", "the data's labels are ['LOC', 'PER']"),
        ("LOC: Oslo", "a list of texts"),
        ("Oslo\nLeeds", "known_names must be"),
        ("LOC: [Oslo", "not valid YAML"),
    ],
)
def test_a_faulty_names_file_is_refused(train, backbone, tmp_path, content, message):
    (tmp_path / "names.yaml").write_text(content)
    done = train(model_name_or_path=backbone("roberta"), names_file=tmp_path / "names.yaml")
    assert done.code == 1 and message in done.err
