from types import SimpleNamespace

import pytest

from benchmarks.raw_text import detokenised, documents, main
from poda_hf.extraction.base import Extractor
from tests.tiny import RECORDS, record, spans, write_records


def test_detokenised_text_keeps_its_entities():
    tokenised = record(
        "\" [Okafor|PER] 's ( [Acme Inc .|ORG] ) do n't pay $ 5 , \" [Reuters|ORG] ' man said ."
    )
    typed = record("\"[Okafor|PER]'s ([Acme Inc.|ORG]) don't pay $5,\" [Reuters|ORG]' man said.")
    assert detokenised(tokenised) == typed


@pytest.mark.parametrize(
    ("found", "whole"),
    [
        ("[U.S|LOC]. troops at [9 p.m|TIME].", "[U.S.|LOC] troops at [9 p.m.|TIME]"),
        ("[[U.S|LOC].|LOC] troops", "[U.S.|LOC] troops"),
        ("[U.S|LOC] . troops", "[U.S|LOC] . troops"),
        ("[Malcolm X|PER]. See [plan.b|FILE]. Or [v1.x|FILE].",) * 2,
    ],
)
def test_initials_keep_their_last_dot(found, whole):
    class Repeating(Extractor):
        count_tokens = staticmethod(len)

        def extract_windows(self, texts, progress):
            return [[entity | {"score": 1} for entity in record(found)["entities"]]]

    extractor = Repeating(SimpleNamespace(eval=int), None, SimpleNamespace(threshold=0, overlap="nested"))
    assert spans(extractor.extract([record(found)["text"]])[0]) == spans(record(whole)["entities"])


def test_documents():
    rows = [record("[Leeds|LOC] 3"), record("[Ida|PER] left."), record("[Tom|PER] too.")]
    assert documents(rows, 3) == [record("[Leeds|LOC] 3\n[Ida|PER] left. [Tom|PER] too. ")]


def test_the_command(trained, tmp_path, capsys):
    model = trained("tagger")
    capsys.readouterr()
    main([model, str(write_records(tmp_path / "a.jsonl", RECORDS)), "--document_size", "2"])
    *_, tokenised, typed, joined = capsys.readouterr().out.splitlines()
    assert tokenised == "| tokenised | 4 | 7 | 100.0 | 100.0 | 100.0 |"
    assert typed == "| detokenised | 4 | 7 | 100.0 | 100.0 | 100.0 |"
    assert joined.startswith("| documents | 2 | 7 |")
