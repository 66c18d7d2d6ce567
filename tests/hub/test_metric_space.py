import json
import runpy

import evaluate
import pytest
from huggingface_hub import SpaceCard

from tests.tiny import ROOT

SPACE = ROOT / "metrics/generative_ner"


def test_the_spaces_app_scores_its_example(hub, monkeypatch, tmp_path):
    pytest.importorskip("gradio")
    for name in ("HF_MODULES_CACHE", "HF_METRICS_CACHE"):
        monkeypatch.setattr(evaluate.config, name, tmp_path / name)
    app = runpy.run_path(SPACE / SpaceCard.load(SPACE / "README.md").data.app_file)
    assert app["compute"](json.dumps(app["EXAMPLE"]))["recall"] == 0.5
    assert "error" in app["compute"]("{")
