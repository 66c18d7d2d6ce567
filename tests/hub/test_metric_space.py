import json
import runpy
import sys

import evaluate
import pytest
from huggingface_hub import SpaceCard

from tests.tiny import ROOT

SPACE = ROOT / "metrics/generative_ner"


def forget_loaded_metrics():
    """evaluate imports them as one package, which stays tied to the first cache that it was found in."""
    for name in [name for name in sys.modules if name.startswith("evaluate_modules")]:
        del sys.modules[name]


@pytest.fixture
def private_caches(monkeypatch, tmp_path):
    for name in ("HF_MODULES_CACHE", "HF_METRICS_CACHE"):
        monkeypatch.setattr(evaluate.config, name, tmp_path / name)
    monkeypatch.setattr(sys, "path", [str(tmp_path / "HF_MODULES_CACHE"), *sys.path])
    (tmp_path / "HF_MODULES_CACHE").mkdir()
    forget_loaded_metrics()
    yield
    forget_loaded_metrics()


def test_the_spaces_app_scores_its_example(hub, private_caches):
    pytest.importorskip("gradio")
    app = runpy.run_path(SPACE / SpaceCard.load(SPACE / "README.md").data.app_file)
    assert app["compute"](json.dumps(app["EXAMPLE"]))["recall"] == 0.5
    assert "error" in app["compute"]("{")
