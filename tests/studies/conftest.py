import shutil
from types import SimpleNamespace

import pytest

from poda_hf.studies import trial


@pytest.fixture
def copying(monkeypatch, trained):
    """Training is replaced by a copy of a trained model, for the tests of what surrounds it. Seed 13 fails."""
    calls, model = [], trained("tagger")

    def train_model(settings, records, evaluation, unlabeled):
        calls.append(SimpleNamespace(settings=settings, records=records, unlabeled=unlabeled))
        if settings.get("seed") == 13:
            raise RuntimeError("out of luck")
        shutil.copytree(model, settings["output_dir"], dirs_exist_ok=True)

    monkeypatch.setattr(trial, "train_model", train_model)
    monkeypatch.setattr(trial.gc, "collect", int)  # Most of such a run's time.
    return calls
