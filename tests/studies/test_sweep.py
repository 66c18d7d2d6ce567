import csv
import json
import subprocess
import sys
import time

import pytest
import yaml
from filelock import FileLock

from poda_hf.builder import Inputs, build
from poda_hf.studies.sweep import running
from poda_hf.studies.sweep.recipe import read_sweep
from poda_hf.studies.sweep.selection import select
from tests.tiny import BY_HEART, NESTED, QUICK, RECORDS, ROOT, write_records

RECIPES = ROOT / "trainers/sweeps"
TEST = [{**row, "language": "en"} for row in RECORDS] + [{**row, "language": "de"} for row in NESTED]


def build_dataset(folder, train):
    files = {name: [write_records(folder / name, rows)] for name, rows in (("train", train), ("test", TEST))}
    build(["toy_k5", "toy_k5_s2", "toy_k10"], output_dir=folder / "data", inputs=Inputs(files=files))
    return folder / "data"


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return build_dataset(tmp_path_factory.mktemp("toy"), TEST[:4])


@pytest.fixture
def sweep(poda, dataset, tmp_path):
    def command(methods, *flags, folder="out", **keys):
        recipe = {"corpora": "toy", "k": 5, "splits": 1, "evaluate_on": "test", "methods": methods, **keys}
        (tmp_path / "sweep.yaml").write_text(yaml.safe_dump(recipe, sort_keys=False))
        places = ["--dataset_name", dataset, "--output_dir", tmp_path / folder]
        return ["sweep", tmp_path / "sweep.yaml", *places, *flags]

    def run(*arguments, **keys):
        return poda(*command(*arguments, **keys))

    run.command = command
    return run


def rows_in(folder):
    return [json.loads(line) for line in (folder / "results.jsonl").read_text().splitlines()]


def test_a_killed_sweep_resumes_and_another_process_gives_the_same_result(sweep, backbone, tmp_path):
    base = BY_HEART | {
        "model_name_or_path": backbone("roberta"),
        "lora_rank": 4,
        "dropout": 0.1,
        "swap_share": 0.5,
    }
    methods = {
        "first": base | {"max_steps": 10},
        "second": base | {"max_steps": 30, "save_strategy": "steps", "save_steps": 5, "save_total_limit": 9},
    }
    out = tmp_path / "out"
    with (tmp_path / "log").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "poda_hf", *map(str, sweep.command(methods))], cwd=ROOT, stderr=log
        )
    try:
        deadline = time.monotonic() + 280
        while not any(out.glob("unfinished/*/*/model/checkpoint-10")):
            assert process.poll() is None and time.monotonic() < deadline, (tmp_path / "log").read_text()
            time.sleep(0.005)
    finally:
        process.kill()
        process.wait()
    [survivor] = rows_in(out)
    assert len(list(out.glob("runs/*/*"))) == 1

    assert sweep(methods).code == sweep(methods, folder="afresh").code == 0
    assert rows_in(out)[0] == survivor
    assert rows_in(out)[1]["times"]["resumed"]
    killed, whole = (
        {path.parent.name: path.read_text() for path in folder.glob("runs/*/*/predictions.jsonl")}
        for folder in (out, tmp_path / "afresh")
    )
    assert killed == whole and len(whole) == 2 and '"score"' in "".join(whole.values())
    assert not list(out.rglob("*.safetensors"))
    assert backbone("roberta") not in (out / "results.jsonl").read_text()


def test_a_run_keeps_what_it_takes_to_check_it(sweep, copying, poda, tmp_path):
    members = {"a": {"method": "tagger", "model_name_or_path": "/some/where/bert"}}
    assert sweep({"m": {"members": members, "unlabeled": True}}, "--keep_models").code == 0
    [folder], [row] = (tmp_path / "out").glob("runs/toy_k5/*"), rows_in(tmp_path / "out")
    scored = json.loads(poda("score", folder / "gold.jsonl", folder / "predictions.jsonl", "--json").out)
    assert row["scores"]["f1"] == pytest.approx(scored["f1"], abs=1e-6)
    assert row["scores"]["f1_per_language"]["en"] == 1 > row["scores"]["f1_per_language"]["de"]
    assert (folder / "model/poda_config.json").is_file()
    assert copying[0].unlabeled == [{"text": "It rained all day .", "language": "en"}]
    assert row["settings"]["members"]["a"]["model_name_or_path"] == "bert"
    assert "Leeds" not in json.dumps(row) and "torch" in row["versions"]
    page = (tmp_path / "out/tables.md").read_text()
    assert "toy: F1 on inner entities" in page and "toy: F1 by language" in page


def test_runs_are_reused_only_for_the_same_settings_and_data(sweep, copying, tmp_path, monkeypatch):
    def trainings(*arguments, **keys):
        before = len(copying)
        assert sweep(*arguments, **keys).code == 0
        return len(copying) - before

    assert trainings({"a": {"learning_rate": "2e-5"}, "twin": {"learning_rate": 0.00002}}) == 1
    same = {"renamed": {"learning_rate": 2e-5, "save_steps": 7}}
    assert trainings(same) == 0
    assert trainings(same, "--results", tmp_path / "out/results.jsonl", folder="elsewhere") == 0
    assert trainings(same, "--seed", 1) == 1
    assert trainings(same, evaluate_size=3) == 1
    assert rows_in(tmp_path / "out")[-1]["evaluation"]["size"] == 3
    assert trainings(same, "--dataset_name", build_dataset(tmp_path, RECORDS[:3])) == 1
    monkeypatch.setattr(running, "code_digest", lambda: "changed")
    assert trainings(same) == 0
    assert trainings(same, "--same_code") == 1


def test_a_failed_or_taken_run_does_not_stop_the_others(sweep, copying, tmp_path):
    methods = {"unlucky": {"seed": 13}, "taken": {"seed": 1}, "fine": {"seed": 2}}
    key = read_sweep(sweep.command(methods)[1], {}).runs[1].key
    with FileLock(tmp_path / f"out/unfinished/{key}.lock"):
        done = sweep(methods)
    assert done.code == 1 and "out of luck" in done.err and "1 of 3 runs failed" in done.err
    assert [line.split("\t")[2] for line in sweep(methods, "--list").out.splitlines()] == [
        "failed",
        "to do",
        "finished",
    ]
    assert "poda dataset build toy_k20" in sweep({"fine": {}}, k=20).err


def test_tables_come_from_the_results_file_alone(sweep, tmp_path):
    name = "=1+1 | <b>$x^$"
    methods = {name: {"num_orders": 0}, "_other": {"num_orders": 4}}
    keys = {
        "k": [5, 10],
        "splits": [1, 2],
        "plot_against": "num_orders",
        "published": {"toy": {"X": {5: 40}}},
    }
    runs = {str(run): run for run in read_sweep(sweep.command(methods, **keys)[1], {}).runs}
    figures = {f"toy_k5, {name}": 0.5, f"toy_k5_s2, {name}": 0.7, "toy_k5, _other": 0.25}
    scores = ("precision", "recall", "f1", "macro_f1")
    rows = [
        {"key": runs[run].key, "data": "", "code": "", "finished": "", "scores": dict.fromkeys(scores, f1)}
        for run, f1 in figures.items()
    ]
    file = write_records(tmp_path / "rows.jsonl", rows * 2)
    done = sweep(methods, "--tables_only", "--results", file, "--dataset_name", "absent", **keys)
    assert [[cell.strip() for cell in line[1:-1].split(" | ")] for line in done.out.splitlines()[6:]] == [
        [r"=1+1 \| \<b\>\$x^\$", "60.0 ± 14.1 (2)", ""],
        [r"\_other", "25.0 (1)", ""],
        ["X, published", "40", ""],
    ]
    table = list(csv.reader((tmp_path / "out/tables.csv").read_text().splitlines()))
    assert ["toy", f"'{name}", "5", "F1", "60.00", "14.14", "2"] in table
    assert ["toy", "_other", "10", "F1", "", "", "0"] in table
    assert "_other" in (tmp_path / "out/plots/toy.svg").read_text()
    assert (tmp_path / "out/plots/toy-num_orders.svg").is_file()
    file.write_text(file.read_text() + '{"key": ')
    assert "rows.jsonl, line 7" in sweep(methods, "--tables_only", "--results", file).err


@pytest.mark.parametrize(
    ("methods", "keys", "message"),
    [
        ({"a": {"lerning_rate": 1}}, {}, "the method 'a': 'lerning_rate' is not a setting"),
        ({"a": {"train_file": "x"}}, {}, "set by the sweep"),
        ({"a": {"by_k": {"seed": 1}}}, {}, "by_k takes values of K"),
        ({"a": QUICK, "b": {"threshold": 2}}, {}, "threshold is 2"),
        ({"a": {"eval_strategy": "steps"}}, {}, "without a dev set"),
        ({"a": {"push_to_hub": True}}, {}, "not uploaded"),
        ({}, {}, "methods is missing"),
        ({"a": {}}, {"k": 7}, "K must be one of"),
        ({"a": {}}, {"k": "many"}, "name no dataset config"),
        ({"a": {}}, {"corpus": "x"}, "no key 'corpus'"),
        ({"a": {}}, {"grids": [{"methods": "b"}]}, "is 'b'; choose from a"),
        ({"a": {}}, {"evaluate_on": "train"}, "choose from validation, test"),
    ],
)
def test_a_mistake_is_named_before_anything_trains(sweep, copying, methods, keys, message):
    done = sweep(methods, **keys)
    assert done.code == 1 and message in done.err and not copying


@pytest.mark.parametrize(
    ("name", "count"),
    [("poda_table1", 144), ("poda_table2", 36), ("poda_figure2", 48), ("multiconer_table1", 2)],
)
def test_the_papers_recipes_and_their_shards(name, count):
    runs = read_sweep(RECIPES / f"{name}.yaml", {}).runs
    shards = [select(runs, {}, (number, 5)) for number in range(1, 6)]
    assert sorted(run.key for shard in shards for run in shard) == sorted({run.key for run in runs})
    assert len({run.key for run in runs}) == count
    sizes = {5: 2, 10: 2, 20: 4, 50: 8}
    assert all(r.settings["per_device_train_batch_size"] == sizes[r.config.k] for r in runs if r.config.k)


def test_our_own_recipe_can_be_narrowed():
    runs = read_sweep(RECIPES / "results.yaml", {}).runs
    chosen = select(runs, {"corpora": ["conll"], "k": ["5"], "methods": ["default"]}, (1, 1))
    assert [run.config.name for run in chosen] == ["conll_k5", "conll_k5_s2", "conll_k5_s3"]
