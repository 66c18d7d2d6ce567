import gc
import json
import os
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from poda_hf.cli import main
from tests.tiny import BACKBONE_OF, BY_HEART, RECORDS, save_backbone

if "PYTEST_XDIST_WORKER" in os.environ:  # The workers already fill the cores.
    os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public corpora beside the checkout, which is not part of the project."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs ../shared")
    return folder


@pytest.fixture
def poda(capsys):
    """Runs the command in this process, and gives its exit code, output and errors."""

    def run(*argv):
        capsys.readouterr()
        code = 0
        try:
            main([str(argument) for argument in argv])
        except SystemExit as stop:
            code = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return run


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    """Gives the folder of a tiny random backbone, by its name in `tiny.BACKBONES`."""

    @cache
    def folder(name):
        save_backbone(name, path := tmp_path_factory.mktemp(name))
        return str(path)

    return folder


@pytest.fixture(scope="session")
def tokenizer(backbone):
    from transformers import AutoTokenizer

    return cache(lambda name: AutoTokenizer.from_pretrained(backbone(name)))


@pytest.fixture(scope="session")
def trained(backbone, tmp_path_factory):
    """Gives the folder of a tiny model of a method, or of a committee, that knows `tiny.RECORDS` by heart.

    "judged" is a committee with a judge.
    """
    from poda_hf.trainers.run import train_model

    @cache
    def folder(method):
        path = tmp_path_factory.mktemp(method)
        if method == "committee":
            main(["ensemble", *map(folder, ("poda", "tagger", "pointer")), "--output_dir", str(path)])
        elif method == "judged":
            members = json.dumps({"only": {"model_name_or_path": backbone("roberta")}})
            settings = {"members": members, "judge_model": backbone("masked"), "output_dir": str(path)}
            train_model(BY_HEART | settings, RECORDS)
        else:
            settings = {
                "method": method,
                "model_name_or_path": backbone(BACKBONE_OF[method]),
                "output_dir": str(path),
            }
            train_model(BY_HEART | settings, RECORDS)
        return str(path)

    return folder


def pytest_collection_modifyitems(items):
    for item in (item for item in items if item.get_closest_marker("gpu")):
        import torch

        item.add_marker(pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device"))


def pytest_collection_finish():
    gc.freeze()  # Every training run collects garbage, and would search all the imported libraries for it.


def pytest_sessionfinish():
    gc.unfreeze()  # Or extension modules report their objects as leaks.
