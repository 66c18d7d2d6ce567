import logging

import pytest

from poda_hf.errors import PodaError
from poda_hf.language import Language, language_of
from poda_hf.readers import read_records
from poda_hf.trainers import defaults
from poda_hf.trainers.methods import METHODS
from tests.tiny import RECORDS, record

CHINESE = [record("列车从[成都|LOC]开往[西安|LOC]。")]
GERMAN = [record("[Ida|PER] fährt mit dem Zug von [Ulm|LOC] nach [Köln|LOC] und ist müde .")]


@pytest.mark.parametrize(
    "marked",
    [
        "[Владимир Владимирович Маяковский|PER] wrote .",
        "[毛泽东|PER] visited [北京|LOC] .",
        "[José de la Peña y del Río|PER] met [Müller von der Höhe|PER]",
        "Leeds 3 Hull 1",
        "[NF-κB|PROTEIN] binds α and β chains de novo",
        "12 Main St , Dover , DE ; 4 Elm Rd , Ruston , LA",
        "",
    ],
)
def test_names_and_tables_stay_english(marked):
    assert language_of([record(marked)]) is language_of([*RECORDS, record(marked)]) is Language.ENGLISH


def test_a_large_minority_in_another_script_counts():
    assert language_of(RECORDS * 10 + CHINESE * 5) is Language.OTHER_SCRIPT


def test_published_corpora(shared):
    expected = dict.fromkeys(["de", "es", "nl", "tr"], Language.OTHER_LATIN) | {"en": Language.ENGLISH}
    for path in (shared / "corpora/multiconer2022").glob("*_dev.conll"):
        records = list(read_records(path))
        assert language_of(records[:15]) is expected.get(path.name[:2], Language.OTHER_SCRIPT), path
    for path in (shared / "corpora/conll2003/entlm/5shot").glob("*.json"):
        assert language_of(list(read_records(path))) is Language.ENGLISH


def test_the_choice_is_made_and_said(monkeypatch, caplog):
    monkeypatch.setattr(defaults, "load_model_config", lambda name: None)
    caplog.set_level(logging.INFO, "poda_hf")
    assert [defaults.default_backbone(name, RECORDS) for name in METHODS] == [
        method.backbone for method in METHODS.values()
    ]
    assert not caplog.text
    assert defaults.default_backbone("poda", CHINESE) == "google/mt5-base"
    assert "not in the Latin script, so the backbone is google/mt5-base" in caplog.text
    assert defaults.default_backbone("tagger", GERMAN) == "FacebookAI/xlm-roberta-base"
    assert defaults.default_backbone("poda", GERMAN) == METHODS["poda"].backbone
    assert defaults.default_backbone("pointer", CHINESE) == METHODS["pointer"].backbone
    assert "facebook/bart-base reads poorly" in caplog.text
    members = defaults.default_members(GERMAN)
    assert members == defaults.default_members(CHINESE) != defaults.default_members(RECORDS)
    assert [member["method"] for member in members.values()] == ["tagger"] * 3


def test_a_backbone_that_cannot_be_had_is_explained(monkeypatch, tmp_path):
    monkeypatch.setitem(METHODS, "poda", METHODS["poda"]._replace(multilingual_backbone=str(tmp_path)))
    with pytest.raises(PodaError, match=r"not in the Latin script.*--model_name_or_path.*cannot load"):
        defaults.default_backbone("poda", CHINESE)
