import json

import datasets
import pytest


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    """An empty working folder, and caches that no other test shares."""
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "DOWNLOADED_DATASETS_PATH", tmp_path / "downloads")
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


@pytest.fixture
def write_corpus(tmp_path):
    """Writes a column file of distinct sentences: two in three name a person, one in three a place too."""

    def write(file, size=90, verb="left"):
        path = tmp_path / file
        path.parent.mkdir(parents=True, exist_ok=True)
        shapes = ["N{0}\tB-PER\n{1}\tO\nL{0}\tB-LOC\n", "N{0}\tB-PER\n{1}\tO\n", "n{0}\tO\n{1}\tO\n"]
        path.write_text("\n".join(shapes[number % 3].format(number, verb) for number in range(size)))
        return path

    return write


@pytest.fixture
def write_records(tmp_path):
    def write(file, records):
        (tmp_path / file).write_text("".join(json.dumps(record) + "\n" for record in records))
        return tmp_path / file

    return write


@pytest.fixture
def source(tmp_path, write_corpus):
    """Invented text under the names of some public corpora's files."""
    write_corpus("source/mit_movie/engtrain.bio.txt", 100)
    write_corpus("source/mit_movie/engtest.bio.txt", 7, "saw")
    for file in ("wnut17train.conll", "emerging.dev.conll", "emerging.test.annotated"):
        write_corpus(f"source/wnut17/{file}")
    write_corpus("source/genia/dev.jsonlines")
    write_corpus("source/genia/test.jsonlines", 7, "saw")
    return tmp_path / "source"
