import json
import subprocess
import sys

import pytest

CONLL = "Renée\tB-PER\nleft\tO\n\n"
RECORD = {
    "text": "Renée left",
    "entities": [{"start": 0, "end": 5, "label": "PER"}],
    "tokens": ["Renée", "left"],
}


@pytest.fixture
def file(tmp_path):
    (tmp_path / "data.txt").write_text(CONLL, encoding="utf-8")
    return tmp_path / "data.txt"


def test_records_go_to_standard_output_and_the_format_to_standard_error(poda, file):
    result = poda("convert", file)
    assert (result.code, json.loads(result.out)) == (0, RECORD)
    assert "as columns" in result.err


@pytest.mark.parametrize("format", ["records", "conll", "doccano", "label_studio"])
def test_there_and_back(poda, file, tmp_path, format):
    assert poda("convert", file, "--to", format, "--output", tmp_path / "out").out == ""
    assert poda("convert", tmp_path / "out", "--to", "conll").out == CONLL


def test_what_a_format_cannot_hold_is_said(poda, file):
    entity = {"start": 0, "end": 9, "label": "X", "fragments": [[0, 3], [5, 9]]}
    file.write_text(json.dumps({"text": "Ida, left", "entities": [entity]}))
    assert json.loads(poda("convert", file).out)["entities"] == [entity]
    result = poda("convert", file, "--to", "conll")
    assert result.out == "Ida\tO\n,\tO\nleft\tO\n\n"
    assert "discontinuous entities left out" in result.err
    assert "spacing is lost" in result.err


def test_a_fault_writes_nothing(poda, file):
    file.write_text(f'{json.dumps(RECORD)}\n{{"text": ')
    result = poda("convert", file)
    assert (result.code, result.out) == (1, "")
    assert f"{file}, line 2" in result.err


@pytest.mark.parametrize(
    ("argv", "message"), [(["absent"], "no such file"), (["-", "--format", "x"], "choose from")]
)
def test_mistakes_in_the_command(poda, argv, message):
    result = poda("convert", *argv)
    assert result.code == 1
    assert message in result.err


def test_a_pipe_is_read_without_heavy_imports():
    command = [sys.executable, "-X", "importtime", "-m", "poda_hf", "convert", "-"]
    result = subprocess.run(command, input=CONLL, capture_output=True, encoding="utf-8", check=True)
    assert json.loads(result.stdout) == RECORD
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert not imported & {"torch", "transformers", "datasets", "pandas", "pyarrow"}
