import csv
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import datasets
import pytest

from poda_hf.builder import PodaNer, sources


@pytest.fixture
def requests(source, monkeypatch):
    """Pins the files in `source`, and no others, to a loopback server. Gives the paths asked of it."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=source))
    Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    pins = {
        file: {
            "url": f"http://127.0.0.1:{server.server_port}/{file}",
            "sha256": sources.sha256_of(source / file),
        }
        for file in sources.PINS
        if (source / file).exists()
    }
    monkeypatch.setattr(sources, "PINS", pins)
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield asked
    server.shutdown()
    server.server_close()


def test_files_are_downloaded_once_with_a_progress_bar(poda, requests):
    run = poda("dataset", "build", "mit_movie_k5")
    assert "mit_movie/engtrain.bio.txt: 100%" in run.err
    assert set(requests) == {"/mit_movie/engtrain.bio.txt", "/mit_movie/engtest.bio.txt"}
    requests.clear()
    assert poda("dataset", "build", "mit_movie_full").code == 0
    assert requests == []
    assert len(datasets.load_dataset("poda_ner", "mit_movie_full")["train"]) == 85


def test_the_builder_downloads_too(requests):
    builder = PodaNer(config_name="mit_movie_full")
    builder.download_and_prepare()
    assert len(builder.as_dataset("test")) == 7
    assert "/mit_movie/engtest.bio.txt" in requests


def test_a_wrong_hash_is_refused_and_not_cached(poda, requests, source):
    path = source / "mit_movie/engtest.bio.txt"
    published = path.read_bytes()
    path.write_bytes(published[:-20])
    run = poda("dataset", "build", "mit_movie_k5")
    assert (run.code, Path("poda_ner").exists()) == (1, False)
    assert "engtest.bio.txt has sha256" in run.err
    path.write_bytes(published)
    assert poda("dataset", "build", "mit_movie_k5").code == 0


def test_a_missing_file_names_its_address(poda, requests, source):
    (source / "mit_movie/engtest.bio.txt").unlink()
    run = poda("dataset", "build", "mit_movie_k5")
    assert run.code == 1
    assert f"could not download {sources.PINS['mit_movie/engtest.bio.txt']['url']}" in run.err


def test_the_pins_are_those_of_the_published_files(shared):
    rows = csv.DictReader((shared / "sources.tsv").read_text().splitlines(), delimiter="\t")
    published = {row["file"]: (row["sha256"], row["pinned_url"]) for row in rows}
    assert {f"corpora/{file}": (pin["sha256"], pin["url"]) for file, pin in sources.PINS.items()} == {
        file: pin for file, pin in published.items() if file.startswith("corpora/")
    }
