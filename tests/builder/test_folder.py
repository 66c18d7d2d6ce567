import runpy
import sys
from pathlib import Path

import pytest
from datasets import get_dataset_config_names, load_dataset

from poda_hf.builder import Inputs, build
from poda_hf.builder.corpora import CORPORA, members_of


def snapshot(folder="."):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def test_conll_is_the_published_split(poda, shared):
    run = poda("dataset", "build", "conll_k10", "--source", shared / "corpora")
    assert run.out.splitlines()[1].split() == ["conll_k10", "19", "3250", "3453", "14022"]
    assert "differs" not in run.err
    data = load_dataset("poda_ner", "conll_k10")
    assert data.num_rows == {"train": 19, "validation": 3250, "test": 3453, "unlabeled": 14022}
    assert [sum(map(len, data[split]["entities"])) for split in ("train", "test")] == [40, 5648]


def test_the_splits_divide_train_and_share_their_files(poda, source):
    run = poda("dataset", "build", "mit_movie", "--source", source)
    assert "differs from the published file" in run.err
    assert len(get_dataset_config_names("poda_ner")) == 13
    full, first, second = (load_dataset("poda_ner", f"mit_movie_{size}") for size in ("full", "k5", "k5_s2"))
    assert full.num_rows == {"train": 85, "validation": 15, "test": 7}
    assert not set(full["train"]["text"]) & set(full["validation"]["text"])
    assert first["train"][:] != second["train"][:]
    for data in (first, second):
        assert sorted([*data["train"]["text"], *data["unlabeled"]["text"]]) == sorted(full["train"]["text"])
        assert set(data["unlabeled"]["entities"]) == {None}
        assert data["validation"][:] == full["validation"][:]
    assert len(list(Path("poda_ner").rglob("test-*.parquet"))) == 1
    assert list(load_dataset("poda_ner", "mit_movie_k5", streaming=True)["train"]) == list(first["train"])


def test_genia_validates_on_what_the_sample_leaves(source):
    counts = build(["genia_k5", "genia_full"], inputs=Inputs(source=source))
    assert counts["genia_full"] == {"train": 90, "test": 7}
    data = load_dataset("poda_ner", "genia_k5")
    assert len({*data["train"]["text"], *data["validation"]["text"]}) == 90
    assert len(data["train"]) + len(data["validation"]) == 90
    assert None not in list(data["validation"]["entities"])


def test_multiconer_joins_its_languages_and_has_no_test(source, write_corpus):
    for member in members_of("multiconer"):
        write_corpus(f"source/{CORPORA[member].train}", 18, member)
        write_corpus(f"source/{CORPORA[member].validation}", 2, member)
    build(["multiconer_zh_k5", "multiconer_k5"], inputs=Inputs(source=source))
    together, chinese = (load_dataset("poda_ner", name) for name in ("multiconer_k5", "multiconer_zh_k5"))
    assert list(together) == list(chinese) == ["train", "validation", "unlabeled"]
    assert together.num_rows == {split: 11 * rows for split, rows in chinese.num_rows.items()}
    assert together["train"][-5:] == chinese["train"][:]


def test_a_rebuild_is_not_served_from_the_cache(write_corpus):
    for verb in ("left", "quit"):
        build(["mine_k5"], inputs=Inputs(files={"train": [write_corpus("mine.txt", verb=verb)]}))
        data = load_dataset("poda_ner", "mine_k5")
        assert {row["tokens"][1] for split in data.values() for row in split} == {verb}
        assert len(list(Path("poda_ner").rglob("k5_s1-*.parquet"))) == 1


def test_building_in_steps_gives_the_same_folder(source):
    names = ["wnut17_k5", "mit_movie_k5", "wnut17_k10_s3"]
    for name in names:
        build([name], output_dir="steps", inputs=Inputs(source=source))
    build(names, output_dir="once", inputs=Inputs(source=source))
    assert get_dataset_config_names("steps") == names
    steps, once = (
        {path.relative_to(folder): data for path, data in snapshot(folder).items()}
        for folder in ("steps", "once")
    )
    assert steps == once


def test_a_failed_build_changes_nothing(poda, source, write_corpus):
    failing = ("dataset", "build", "mit_movie_k5", "multiconer_en_k5", "--source", source)
    assert "en_train.conll is missing" in poda(*failing).err
    assert snapshot() == {}
    poda("dataset", "build", "mit_movie_k5", "--source", source)
    before = snapshot()
    write_corpus("source/mit_movie/engtrain.bio.txt", verb="quit")
    assert poda(*failing).code == 1
    assert snapshot() == before


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("poda_ner", "a file"),
        ("poda_ner/notes.txt", "mine"),
        ("poda_ner/README.md", "# My project"),
        ("poda_ner/README.md", "---\nconfigs: []\n---\n"),
        ("poda_ner/README.md", "---\na: [\n---\n"),
    ],
)
def test_someone_elses_folder_is_left_alone(poda, source, file, content):
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_text(content)
    before = snapshot()
    run = poda("dataset", "build", "wnut17_k5", "--source", source)
    assert (run.code, snapshot()) == (1, before)
    assert "choose another --output_dir" in run.err


def test_own_files_keep_offsets_and_fragments_and_rare_types_are_named(poda, write_records):
    broken = {"start": 0, "end": 14, "label": "<b>", "fragments": [[0, 3], [9, 14]]}
    whole = {"start": 0, "end": 3, "label": "PER"}
    train = write_records(
        "train.jsonl",
        [
            {"id": 1, "text": "no one", "entities": []},
            {"id": 2, "text": "Ida left Leeds", "entities": [broken, whole], "author": "me"},
        ],
    )
    test = write_records("test.jsonl", [{"id": "a", "text": "Bob", "entities": [whole]}])
    run = poda("dataset", "build", "--train_file", train, "--test_file", test)
    assert "custom_k5 has fewer than 5 mentions of '<b>' (1), 'PER' (1)" in run.err
    data = load_dataset("poda_ner", "custom_k5")
    assert data.num_rows == {"train": 1, "test": 1, "unlabeled": 1}
    assert data["train"][0] == {
        "id": "2",
        "text": "Ida left Leeds",
        "entities": [broken, {**whole, "fragments": None}],
    }


def test_pairs_expand_train_alone(poda, source):
    flags = ("--source", source, "--target_format", "brackets", "--raw_labels")
    poda("dataset", "build", "mit_movie_k5", "mit_movie_k5_pairs", *flags)
    records, pairs = (load_dataset("poda_ner", name) for name in ("mit_movie_k5", "mit_movie_k5_pairs"))
    assert pairs.num_rows == {"train": 3 * len(records["train"]), "validation": 15, "test": 7}
    assert pairs["test"][0] == {
        "source": "Following the order: from left to right. N0 saw L0",
        "target": "[(N0, PER), (L0, LOC)]",
    }


def test_a_corpus_script_builds_all_of_its_configs(write_corpus, monkeypatch):
    script = Path(__file__).parents[2] / "dataset_scripts" / "ace05.py"
    monkeypatch.setattr(sys, "argv", [str(script), "--train_file", str(write_corpus("ace.txt"))])
    runpy.run_path(str(script), run_name="__main__")
    names = get_dataset_config_names("poda_ner")
    assert (len(names), names[0], names[-1]) == (13, "ace05_k5", "ace05_full")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["conl_k10"], "there is no corpus 'conl'"),
        (["conll_k7"], "K must be one of 5, 10, 20, 50"),
        (["conll_k5_s4"], "3 samples"),
        (["conll_k5_s1"], "is spelt conll_k5"),
        (["ace05_k5"], "licensed by the LDC"),
        (["conll", "--train_file", "x"], "another name"),
        (["my data", "--train_file", "x"], "no config name"),
        (["--test_file", "x"], "needs a train file"),
        (["--train_file", "x"], "x: no such file"),
        (["wnut17_k5", "--num_orders", "0"], "--num_orders applies only"),
        (["wnut17_k5", "--encoding", "latin-1"], "apply only to your own files"),
    ],
)
def test_mistakes_are_named(poda, source, arguments, cause):
    run = poda("dataset", "build", *arguments, "--source", source)
    assert (run.code, snapshot()) == (1, {})
    assert cause in run.err
