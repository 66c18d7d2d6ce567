import json
import shutil
import socket

import pytest
import transformers

import poda_hf
from poda_hf.errors import PodaError
from tests.tiny import BACKBONE_OF, RECORDS, spans

METHODS = [*BACKBONE_OF, "committee"]
TEXTS = [row["text"] for row in RECORDS]
GOLD = [spans(row["entities"]) for row in RECORDS]


@pytest.mark.parametrize("method", METHODS)
def test_every_method_answers_alike_offline_and_after_saving(trained, tmp_path, monkeypatch, method):
    folder = trained(method)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("used the network"))
    ner = poda_hf.pipeline(folder)
    assert isinstance(ner, transformers.Pipeline)
    found = ner("Ida left Leeds.")
    assert [{**entity, "score": 0.5 < entity["score"] <= 1} for entity in found] == [
        {"entity_group": "PER", "score": True, "word": "Ida", "start": 0, "end": 3},
        {"entity_group": "LOC", "score": True, "word": "Leeds", "start": 9, "end": 14},
    ]
    assert list(map(spans, ner(["", *TEXTS, " \n"]))) == [[], *GOLD, []]
    assert ner(TEXTS[0], threshold=1.01) == []
    ner.save_pretrained(tmp_path)
    assert list(map(spans, poda_hf.pipeline(tmp_path)(iter(TEXTS)))) == GOLD


def test_a_tagger_runs_in_the_stock_pipeline(trained):
    stock = transformers.pipeline("token-classification", trained("tagger"), aggregation_strategy="simple")
    assert list(map(spans, stock(TEXTS))) == GOLD
    assert (
        stock.tokenizer("Leeds ) ,")["input_ids"]
        == poda_hf.pipeline(trained("tagger")).tokenizer("Leeds),")["input_ids"]
    )


def test_free_generation_goes_past_twenty_tokens(backbone, tmp_path):
    from poda_hf.trainers.run import train_model
    from tests.tiny import BY_HEART

    settings = {"model_name_or_path": backbone("t5"), "target_format": "brackets", "constrained": False}
    train_model(BY_HEART | settings | {"output_dir": str(tmp_path)}, RECORDS[1:2])
    ner = poda_hf.pipeline(tmp_path)
    form = ner.extractor.format
    assert len(form.target_tokens(form.sentence(TEXTS[1]), RECORDS[1]["entities"])) > 20
    assert spans(ner(TEXTS[1])) == GOLD[1]


@pytest.mark.parametrize("voting", ["hard", "soft"])
@pytest.mark.parametrize("methods", [("tagger", "tagger"), ("tagger", "poda", "template_free")])
def test_ensembles(trained, poda, tmp_path, methods, voting):
    assert poda("ensemble", *map(trained, methods), "--voting", voting, "--output_dir", tmp_path).code == 0
    assert list(map(spans, poda_hf.pipeline(tmp_path)(TEXTS))) == GOLD


def test_voting_across_orders(backbone, tmp_path):
    from poda_hf.trainers.run import train_model
    from tests.tiny import BY_HEART

    settings = {"model_name_or_path": backbone("t5"), "num_orders": 2, "vote_orders": 2, "max_steps": 120}
    train_model(BY_HEART | settings | {"output_dir": str(tmp_path)}, RECORDS[:1])
    voted, single = (poda_hf.pipeline(tmp_path, vote_orders=orders)(TEXTS[0]) for orders in (None, 0))
    assert spans(voted) == spans(single) == GOLD[0]
    assert voted != single


def test_bad_input(trained, tmp_path):
    with pytest.raises(PodaError, match="takes texts"):
        poda_hf.pipeline(trained("tagger"))(["Ida", None])
    with pytest.raises(PodaError, match="no setting vote_orders"):
        poda_hf.pipeline(trained("tagger"), vote_orders=2)
    with pytest.raises(PodaError, match="has no poda_config"):
        poda_hf.pipeline(tmp_path)


def test_a_newer_format_is_refused(trained, tmp_path):
    shutil.copytree(trained("tagger"), tmp_path, dirs_exist_ok=True)
    (tmp_path / "poda_config.json").write_text(json.dumps({"format_version": 99, "method": "later"}))
    with pytest.raises(PodaError, match="upgrade poda-hf"):
        poda_hf.pipeline(tmp_path)
