from benchmarks.raw_text import detokenised, documents, main
from tests.tiny import RECORDS, record, write_records


def test_detokenised_text_keeps_its_entities():
    tokenised = record(
        "\" [Okafor|PER] 's ( [Acme Inc .|ORG] ) do n't pay $ 5 , \" [Reuters|ORG] ' man said ."
    )
    typed = record("\"[Okafor|PER]'s ([Acme Inc.|ORG]) don't pay $5,\" [Reuters|ORG]' man said.")
    assert detokenised(tokenised) == typed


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
