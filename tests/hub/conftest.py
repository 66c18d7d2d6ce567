import shutil
import socket
import tempfile
import threading
import time
from types import SimpleNamespace

import pytest
from huggingface_hub import constants, hf_api
from huggingface_hub.utils import _http

from tests.hub.stand_in import WRITE_TOKEN, StandIn
from tests.tiny import BACKBONE_OF


@pytest.fixture(scope="session")
def models(trained):
    """Made before `hub` redirects the client, since their tokenizers are downloaded."""
    return {method: trained(method) for method in (*BACKBONE_OF, "committee", "judged")}


@pytest.fixture
def tagger(models, tmp_path):
    """A model's folder that the test may change."""
    return shutil.copytree(models["tagger"], tmp_path / "tagger")


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """The real client, with an empty cache, and no host to reach but the stand-in."""
    server = StandIn()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    for name, value in {
        "ENDPOINT": server.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(tmp_path / "hub-cache"),
        "HF_TOKEN_PATH": str(tmp_path / "no-token"),
        "HF_HUB_DISABLE_XET": True,
        "HF_HUB_DISABLE_TELEMETRY": True,
        "HF_HUB_OFFLINE": False,
    }.items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.setattr(hf_api.api, "endpoint", server.url)
    monkeypatch.setattr("transformers.utils.hub._hf_api", None)
    monkeypatch.setattr(_http, "time", SimpleNamespace(**vars(time) | {"sleep": lambda _: None}))
    monkeypatch.setenv("HF_TOKEN", WRITE_TOKEN)
    monkeypatch.delenv("HUGGING_FACE_HUB_TOKEN", raising=False)
    monkeypatch.setenv("NO_PROXY", "*")
    (tmp_path / "staging").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "staging"))
    look_up = socket.getaddrinfo

    def only_the_stand_in(host, port, *arguments, **options):
        assert (host, port) == server.server_address
        return look_up(host, port, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_the_stand_in)
    _http.close_session()
    yield server
    _http.close_session()
    server.shutdown()
    server.server_close()
