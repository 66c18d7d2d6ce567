import datasets
import pytest
from huggingface_hub import DatasetCard

from poda_hf.builder import Inputs, build
from tests.tiny import RECORDS, write_records


@pytest.fixture
def built(tmp_path, monkeypatch):
    """The user's own corpus, and invented text under a restricted one's name."""
    monkeypatch.chdir(tmp_path)
    inputs = Inputs(files={"train": [write_records(tmp_path / "train.jsonl", RECORDS)]})
    build(["notes_full", "ace05_full"], inputs=inputs)
    (tmp_path / "poda_ner/data/notes/stray.parquet").write_text("mine")


def test_a_pushed_config_loads_with_the_stock_call(built, hub, poda, tmp_path, monkeypatch):
    for name, value in {
        "HF_ENDPOINT": hub.url,
        "HUB_DATASETS_URL": hub.url + "/datasets/{repo_id}/resolve/{revision}/{path}",
        "HF_DATASETS_CACHE": tmp_path / "cache",
        "HF_HUB_OFFLINE": False,
        "HF_UPDATE_DOWNLOAD_COUNTS": False,
        "USE_PARQUET_EXPORT": False,
    }.items():
        monkeypatch.setattr(datasets.config, name, value)
    done = poda("dataset", "push", "ida/poda_ner")
    assert (done.code, done.out) == (0, f"{hub.url}/datasets/ida/poda_ner\n"), done.err
    repo = hub.repo("ida/poda_ner", "dataset")
    assert repo.private and "Keep the repo private: ace05" in done.err
    assert not [name for name in repo.files() if "stray" in name]
    scope = {}
    exec(repo.files()["README.md"].decode().split("```python\n")[1].split("```")[0], scope)
    assert scope["data"]["train"].to_list() == RECORDS

    assert poda("dataset", "push", "ida/poda_ner", "notes").code == 0
    assert not [name for name in repo.files() if "ace05" in name]
    assert len(DatasetCard(repo.files()["README.md"].decode()).data.configs) == 1


def test_a_restricted_corpus_is_never_made_public(built, hub, poda):
    existing = hub.add("ida/open", private=False, kind="dataset")
    for arguments in (["ida/new", "--public"], ["ida/new", "--public", "--dry_run"], ["ida/open"]):
        done = poda("dataset", "push", *arguments)
        assert done.code == 1 and "terms of ace05 forbid" in done.err
    assert len(hub.repos) == len(existing.commits) == 1
    assert poda("dataset", "push", "ida/new", "notes_full", "--public").code == 0
    assert not hub.repo("ida/new", "dataset").private


@pytest.mark.parametrize(
    ("arguments", "message"), [(["notes_k5"], "not built"), (["--dataset_dir", "absent"], "holds no dataset")]
)
def test_mistakes_are_named(built, hub, poda, arguments, message):
    assert message in poda("dataset", "push", "ida/data", *arguments).err and not hub.calls
