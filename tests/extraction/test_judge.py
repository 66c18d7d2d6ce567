import json
import shutil

import pytest
import torch

import poda_hf
from poda_hf.decoding.cloze import Cloze
from poda_hf.errors import PodaError
from poda_hf.extraction.judge import Mention
from poda_hf.models.backbones import load_masked_model, load_tokenizer
from poda_hf.trainers.judge import train_judge
from poda_hf.trainers.lookalikes import find_lookalikes
from tests.tiny import RECORDS, record, spans

REAL = "FacebookAI/roberta-base"
TEXTS = [one["text"] for one in RECORDS]


def test_a_gaps_logits_are_the_stock_models_and_a_mask_in_the_text_is_text(backbone):
    model, tokenizer = load_masked_model(backbone("masked")), load_tokenizer(backbone("masked"))
    gaps = [("Ida or", " left."), ("She said <mask> and", " to Tom in Leeds.")]
    [(rows, logits)] = Cloze(model, tokenizer, "fp32").logits(gaps)
    stock = model(**tokenizer("Ida or <mask> left.", return_tensors="pt")).logits[0, 4]
    assert torch.allclose(logits[rows.index(0)], stock, atol=1e-5)
    assert logits.shape == (2, len(tokenizer))


def test_a_real_judge_types_names_that_it_was_not_shown():
    judge = train_judge(REAL, RECORDS, torch.device("cpu"))
    text = "Mary Jones flew to Lisbon ."
    person, place = judge.probabilities([Mention(text, 0, 10), Mention(text, 19, 25)])
    assert person[1] > 0.7 and place[0] > 0.7  # The labels are LOC and PER.


def test_real_lookalikes_are_of_their_type():
    records = [record("[Mary|PER] said that she had moved to [France|LOC] last year .")]
    found = find_lookalikes(records, Cloze(load_masked_model(REAL), load_tokenizer(REAL), "fp32"))
    assert "Germany" in found["LOC", "France"]
    assert not set(found["LOC", "France"]) & set(found["PER", "Mary"])


def test_a_judged_committee_predicts_and_survives_saving_again(trained, tmp_path):
    ner = poda_hf.pipeline(trained("judged"))
    assert ner.extractor.judge
    assert list(map(spans, ner(TEXTS))) == [spans(one["entities"]) for one in RECORDS]
    ner.save_pretrained(tmp_path)
    assert poda_hf.pipeline(tmp_path)(TEXTS) == ner(TEXTS)


def test_a_judge_without_weights_takes_its_backbones(trained, backbone, tmp_path):
    folder = shutil.copytree(trained("judged"), tmp_path / "model")
    (folder / "type_judge/model.safetensors").unlink()
    with pytest.raises(PodaError, match="type_judge is incomplete"):
        poda_hf.pipeline(folder)
    config = json.loads((folder / "poda_config.json").read_text())
    (folder / "poda_config.json").write_text(json.dumps(config | {"judge_backbone": backbone("masked")}))
    assert poda_hf.pipeline(folder)(TEXTS) == poda_hf.pipeline(trained("judged"))(TEXTS)


def test_a_committee_of_format_1_opens_without_a_judge(trained, tmp_path):
    folder = shutil.copytree(trained("committee"), tmp_path / "model")
    config = json.loads((folder / "poda_config.json").read_text())
    first = {key: value for key, value in config.items() if not key.startswith("judge_")}
    (folder / "poda_config.json").write_text(json.dumps(first | {"format_version": 1}))
    assert poda_hf.pipeline(folder)(TEXTS) == poda_hf.pipeline(trained("committee"))(TEXTS)


@pytest.mark.parametrize(("name", "message"), [("t5", "not a masked"), ("roberta", "without the head")])
def test_a_model_that_cannot_fill_gaps_is_refused(backbone, name, message):
    with pytest.raises(PodaError, match=message):
        load_masked_model(backbone(name))
