import json
import socket
import sys
from pathlib import Path
from urllib.request import urlopen

import pytest

from poda_hf.demo.finder import SHOWN_CHARACTERS, SHOWN_TEXTS, Finder, as_json_lines
from poda_hf.errors import PodaError
from tests.fixed_extractor import FixedExtractor
from tests.tiny import RECORDS, write_records


def test_any_threshold_is_served_by_one_prediction():
    finder = Finder(FixedExtractor())
    found = finder.find(finder.read_text("Ida joined Bank of Leeds\n\nNothing\n"))
    assert [finder.as_html(found, threshold).count("<mark") for threshold in (0, 0.6, 0.61, 1)] == [
        3,
        2,
        1,
        0,
    ]
    assert [len(json.loads(line)["entities"]) for line in as_json_lines(found, 0.5).splitlines()] == [2, 0]
    assert finder.extractor.calls == 1


def test_pasted_text_may_be_one_document():
    assert Finder(FixedExtractor(), format="document").read_text("a\nb") == [{"text": "a\nb"}]


@pytest.mark.parametrize("texts", [["Leeds"] * (SHOWN_TEXTS + 1), ["Leeds " * SHOWN_CHARACTERS]])
def test_a_large_input_is_shown_in_part_and_exported_whole(texts):
    finder = Finder(FixedExtractor())
    found = finder.find([{"text": text} for text in texts])
    page, mentions = finder.as_html(found, 0), "".join(texts).count("Leeds")
    assert "Only the start" in page and f"LOC {mentions:,}" in page
    assert 0 < page.count("<mark") < mentions == as_json_lines(found, 0).count('"LOC"')


def test_a_bad_file_is_named_without_its_folder(tmp_path):
    (tmp_path / "bad.jsonl").write_text('{"text": "Ida"}\n{broken\n')
    with pytest.raises(PodaError, match=r"^bad.jsonl, line 2"):
        Finder(FixedExtractor()).read_file(tmp_path / "bad.jsonl")


def test_the_download_is_what_predict_writes(poda, trained, tmp_path):
    from poda_hf.extraction.loading import load_extractor

    file = write_records(tmp_path / "in.jsonl", [row | {"id": 7} for row in RECORDS])
    finder = Finder(load_extractor(trained("tagger")))
    found = finder.find(finder.read_file(file))
    scores = sorted(entity["score"] for row in found for entity in row["entities"])
    middle = scores[len(scores) // 2]
    assert as_json_lines(found, middle) == poda("predict", trained("tagger"), file, "--threshold", middle).out
    assert finder.find([]) == []


def test_without_gradio_it_says_what_to_install(poda, monkeypatch):
    monkeypatch.setitem(sys.modules, "gradio", None)
    done = poda("demo", "model")
    assert done.code == 1 and "pip install gradio" in done.err


@pytest.fixture
def demo(poda, monkeypatch):
    """Runs the command, and calls `visit` with the running page in place of waiting for Ctrl+C."""
    gradio = pytest.importorskip("gradio")
    monkeypatch.setattr("poda_hf.cli.demo.load_model", lambda args: FixedExtractor())
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(*flags, visit=None):
        monkeypatch.setattr(gradio.Blocks, "block_thread", visit)
        return poda("demo", "model", *flags)

    return run


def test_it_is_private_by_default_and_leaves_no_uploads(demo, monkeypatch):
    monkeypatch.setattr("gradio.http_server.LOCALHOST_NAME", "127.0.0.2")  # What GRADIO_SERVER_NAME sets.
    seen = {}

    def visit(page):
        with urlopen(page.local_url + "config") as reply:
            seen.update(json.load(reply), uploads=Path(page.app.uploaded_file_dir), share=page.share)
        assert seen["uploads"].is_dir()

    done = demo(visit=visit)
    assert done.code == 0 and done.out.startswith("http://127.0.0.1:") and len(done.out.splitlines()) == 1
    assert (seen["analytics_enabled"], seen["share"], seen["stylesheets"]) == (False, False, [])
    assert not seen["uploads"].exists()


def test_a_port_in_use_is_named(demo):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = demo("--port", port)
    assert done.code == 1 and f"cannot listen on 127.0.0.1:{port}" in done.err
