import json
import os
import pickle
import runpy
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
import torch
from huggingface_hub import ModelCard, constants
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import poda_hf
from poda_hf.errors import PodaError
from poda_hf.hub.wheel import write_wheel
from tests.hub.stand_in import CUT, READ_TOKEN, WRITE_TOKEN
from tests.tiny import BACKBONE_OF, RECORDS, spans

TEXTS = [row["text"] for row in RECORDS]
TAGGER_FILES = {
    *("README.md", "requirements.txt", "poda_config.json", "poda_run.json"),
    *("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"),
}


def run_snippet(card):
    scope = {}
    exec(card.split("```python\n")[1].split("```")[0], scope)
    return scope["ner"]


def staged(poda, *arguments):
    done = poda("push", *arguments, "--dry_run")
    assert done.code == 0, done.err
    return Path(done.out.splitlines()[0])


@pytest.mark.parametrize("method", [*BACKBONE_OF, "committee", "judged"])
def test_the_cards_snippet_loads_the_pushed_model_from_an_empty_cache(models, hub, poda, method):
    done = poda("push", models[method], "ida/ner")
    assert (done.code, done.out) == (0, f"{hub.url}/ida/ner\n"), done.err
    repo = hub.repo("ida/ner")
    assert repo.private and hub.calls.count("commit") == 1
    assert ("handler.py" in repo.files()) == (method != "tagger")

    ner = run_snippet(repo.files()["README.md"].decode())
    if method == "tagger":  # The snippet is the stock pipeline's.
        assert type(ner).__module__.startswith("transformers")
        assert spans(ner(TEXTS[1])) == spans(RECORDS[1]["entities"])
        ner = poda_hf.pipeline("ida/ner")
    assert ner(TEXTS) == poda_hf.pipeline(models[method])(TEXTS)
    assert all(name.endswith((".json", ".safetensors")) for name in hub.downloads)


def test_stock_transformers_gives_the_generators_logits(models, hub, poda):
    poda("push", models["poda"], "ida/ner")
    batch = AutoTokenizer.from_pretrained("ida/ner")(TEXTS[0], text_target="Ida", return_tensors="pt")
    here, there = (AutoModelForSeq2SeqLM.from_pretrained(name) for name in (models["poda"], "ida/ner"))
    assert torch.equal(here(**batch).logits, there(**batch).logits)


def test_nothing_private_leaves(tagger, hub, poda, tmp_path):
    for name in (
        "predictions.jsonl",
        "training_args.bin",
        "checkpoint-2/config.json",
        "model_old.safetensors",
    ):
        (tagger / name).parent.mkdir(exist_ok=True)
        (tagger / name).write_text(TEXTS[0])
    for name, key in (("config.json", "_name_or_path"), ("tokenizer_config.json", "vocabulary")):
        settings = json.loads((tagger / name).read_text())
        (tagger / name).write_text(json.dumps(settings | {key: str(tmp_path), "token": WRITE_TOKEN}))
    assert poda("push", tagger, "ida/ner").code == 0
    files = hub.repo("ida/ner").files()
    assert files.keys() - {".gitattributes"} == TAGGER_FILES
    for secret in (*TEXTS, "Tom Reed", WRITE_TOKEN, str(tmp_path.parent)):
        assert not [name for name, data in files.items() if secret.encode() in data]
    assert not list((tmp_path / "staging").glob("poda-push-*"))


def test_a_dry_run_needs_no_network_or_token(tagger, hub, poda, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    folder, *names = poda("push", tagger, "ida/ner", "--dry_run").out.split()
    assert set(names) == {path.name for path in Path(folder).iterdir()} == TAGGER_FILES
    assert not hub.calls


def test_visibility(tagger, hub, poda):
    assert poda("push", tagger, "open", "--public").code == 0
    assert not hub.repo("ida/open").private
    said = poda("push", tagger, "ida/open").err
    assert 0 <= said.index("exists and is PUBLIC") < said.index("Pushed to")
    hub.add("lab/shut", private=True)
    assert "stays private" in poda("push", tagger, "lab/shut", "--public").err
    assert hub.repo("lab/shut").private


@pytest.mark.parametrize(
    ("token", "repo", "message"),
    [
        ("", "ida/ner", "needs a token"),
        ("hf_wrong", "ida/ner", "does not accept the token (401)"),
        (READ_TOKEN, "ida/ner", "may not write there (403"),
        (WRITE_TOKEN, "a/b/c", "no repo's name"),
    ],
)
def test_refusals_are_named(tagger, hub, poda, monkeypatch, token, repo, message):
    monkeypatch.setenv("HF_TOKEN", token)
    done = poda("push", tagger, repo)
    assert done.code == 1 and message in done.err and not hub.repos


@pytest.mark.parametrize(
    ("route", "fault"), [("store", 503), ("store", CUT), ("commit", 500), ("commit", CUT)]
)
def test_a_failed_upload_loses_nothing_and_the_next_finishes_it(tagger, hub, poda, route, fault):
    before = {path: path.read_bytes() for path in tagger.iterdir()}
    hub.faults[route] = fault
    done = poda("push", tagger, "ida/ner")
    assert done.code == 1 and "pushing again finishes" in done.err
    assert list(hub.repo("ida/ner").files()) == [".gitattributes"]
    assert before == {path: path.read_bytes() for path in tagger.iterdir()}

    hub.faults.clear()
    hub.calls.clear()
    assert poda("push", tagger, "ida/ner").code == 0
    assert hub.repo("ida/ner").files()["model.safetensors"] == before[tagger / "model.safetensors"]
    assert ("store" in hub.calls) == (route == "store")


def test_revisions_and_the_offline_cache(models, hub, poda, monkeypatch):
    first = poda("push", models["poda"], "ida/ner") and hub.repo("ida/ner").sha()
    assert poda("push", models["poda"], "ida/ner").code == 0 and hub.repo("ida/ner").sha() == first
    assert poda("push", models["tagger"], "ida/ner", "--revision", "fast").code == 0
    assert 'revision="fast"' in hub.repo("ida/ner").files("fast")["README.md"].decode()

    def methods():
        return [poda_hf.pipeline("ida/ner", revision=at).extractor.config.method for at in (first, "fast")]

    assert methods() == ["poda", "tagger"]
    hub.calls.clear()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert methods() == ["poda", "tagger"] and not hub.calls
    with pytest.raises(PodaError, match="neither a folder nor"):
        poda_hf.pipeline("ida/other")


@pytest.mark.parametrize("earlier", ["committee", "judged"])
def test_a_push_removes_the_earlier_model_and_keeps_the_owners_files(models, hub, poda, earlier):
    poda("push", models[earlier], "ida/ner")
    repo = hub.repo("ida/ner")
    edited = repo.commit(repo.files() | {"README.md": b"# Mine", "LICENSE": b"terms"})
    done = poda("push", models["tagger"], "ida/ner")
    assert repo.files().keys() == TAGGER_FILES | {".gitattributes", "LICENSE"}
    assert f"history, at commit {edited}" in done.err


def test_loading_takes_no_code_no_pickle_and_no_newer_format(tagger, hub, poda):
    poda("push", tagger, "ida/ner")
    repo = hub.repo("ida/ner")
    config = json.loads(repo.files()["config.json"]) | {"auto_map": {"AutoConfig": "custom.Config"}}
    extras = {"custom.py": b"raise SystemExit", "pytorch_model.bin": pickle.dumps({})}
    repo.commit(repo.files() | extras | {"config.json": json.dumps(config).encode()})
    assert spans(poda_hf.pipeline("ida/ner")(TEXTS[0])) == spans(RECORDS[0]["entities"])
    assert not extras.keys() & hub.downloads

    repo.commit(repo.files() | {"poda_config.json": b'{"format_version": 99}', "model.safetensors": b"new"})
    hub.downloads.clear()
    with pytest.raises(PodaError, match="upgrade poda-hf"):
        poda_hf.pipeline("ida/ner")
    assert hub.downloads == ["poda_config.json"]


def test_the_handler_answers_as_the_task_does(models, hub, poda, monkeypatch):
    folder = staged(poda, models["poda"], "ida/ner", "--widget_text", TEXTS[0])
    monkeypatch.setattr(sys, "path", list(sys.path))
    handler = runpy.run_path(folder / "handler.py")["EndpointHandler"](str(folder))
    found = json.loads(
        json.dumps(handler({"inputs": TEXTS[0], "parameters": {"aggregation_strategy": "first"}}))
    )
    assert [set(entity) for entity in found] == [{"entity_group", "score", "word", "start", "end"}] * 2
    assert handler({"inputs": TEXTS[:1], "parameters": {"ignore_labels": ["PER"]}}) == [found[1:]]
    assert handler({"inputs": TEXTS[0], "parameters": {"threshold": 1.1}}) == []
    with pytest.raises(ValueError, match="inputs"):
        handler({})
    needs = (folder / "requirements.txt").read_text()
    assert "transformers" in needs and "poda" not in needs and "pytest" not in needs

    widget = ModelCard.load(folder / "README.md").data.widget
    outputs = [{"label": f"{e['word']} ({e['entity_group']})", "score": round(e["score"], 3)} for e in found]
    assert widget == [{"text": TEXTS[0], "output": outputs}]


def test_the_wheel_is_the_whole_package(tmp_path):
    wheel, package = tmp_path / write_wheel(tmp_path), Path(poda_hf.__file__).parent
    files = (path for path in package.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    wanted = {path.relative_to(package.parent).as_posix() for path in files if path.name[0] != "."}
    assert wanted <= set(ZipFile(wheel).namelist())
    code = "import sys; sys.path.insert(0, sys.argv[1]); import poda_hf.spans as s; print(s.__file__)"
    assert subprocess.check_output([sys.executable, "-S", "-c", code, wheel], text=True).startswith(
        str(wheel)
    )


def test_a_download_survives_the_timeout_that_mirrors_advise(models, hub, poda):
    assert poda("push", models["tagger"], "ida/ner").code == 0
    code = "import poda_hf, huggingface_hub as hub; print(hub.hf_hub_download('ida/ner', 'poda_config.json'))"
    environment = os.environ | {
        "HF_ENDPOINT": hub.url,
        "HF_HUB_CACHE": constants.HF_HUB_CACHE,
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "HF_HUB_ETAG_TIMEOUT": "1500000000",
    }
    downloaded = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert Path(downloaded.strip()).read_bytes() == hub.repo("ida/ner").files()["poda_config.json"]
