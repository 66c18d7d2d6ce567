import pytest

from poda_hf.errors import PodaError
from poda_hf.readers import read_records

CLEAN = "Renée B-PER\nRoy I-PER\nleft O\n\nMálaga B-LOC\nwon O\n"
EXPECTED = [[("Renée Roy", "PER")], [("Málaga", "LOC")]]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "   ").replace("\n", " \n"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode("cp1252"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n\n", "\n\t\n\n").rstrip(),
        "-DOCSTART- -X- -X- O\n\n" + CLEAN,
        "My labels\n\n" + CLEAN,
        "a 0 Renée B-PER\na 1 Roy I-PER\na 2 left O\n\na 0 Málaga B-LOC\na 1 won O\n",
        "# exported on Monday\nword tag\n" + CLEAN,
        "B-PER Renée\nI-PER Roy\nO left\n\nB-LOC Málaga\nO won\n",
        "Renée PER\nRoy PER\nleft O\n\nMálaga LOC\nwon O\n",
        "Renée N B-NP B-PER\nRoy N I-NP I-PER\nleft V B-VP O\n\nMálaga N B-NP B-LOC\nwon V B-VP O\n",
        "1 Renée B-PER -\n2 Roy I-PER -\n3 left O -\n\n1 Málaga B-LOC -\n2 won O -\n",
        "1\tRenée\tB-PER\n1\tRoy\tI-PER\n1\tleft\tO\n2\tMálaga\tB-LOC\n2\twon\tO\n",
        "Renée|N|B-PER Roy|N|I-PER left|V|O\nMálaga|N|B-LOC won|V|O\n",
        "Renée|B-PER Roy|I-PER left|O\nMálaga|B-LOC won|O\n",
    ],
)
def test_layouts_give_the_same_records(read, mentions, content):
    records = read(content)
    assert mentions(records) == EXPECTED
    assert records == read(CLEAN)


def test_a_hash_may_be_a_token_or_open_a_comment(read):
    (record,) = read("# id 7a\tdomain=dev\n# _ _ O\n#leeds _ _ B-LOC\nwins _ _ O\n")
    assert (record["id"], record["tokens"]) == ("7a", ["#", "#leeds", "wins"])


def test_one_column_a_nesting_level(read, mentions):
    records = read("Leeds\tB-LOC\tB-ORG\nTrust\t_\tI-ORG\nmet\t_\tO\n")
    assert mentions(records) == [[("Leeds Trust", "ORG"), ("Leeds", "LOC")]]


def test_conllu_plus(read, mentions):
    (record,) = read(
        "# global.columns = ID LEMMA FORM CONLL:NER\n# sent_id = s1\n# text = du Havre\n"
        "1-2\t_\tdu\t_\n1\tde\tde\tO\n2\tle\tle\tB-LOC\n3\thavre\tHavre\tI-LOC\n"
    )
    assert (record["id"], record["text"], mentions([record])) == (
        "s1",
        "de le Havre",
        [[("le Havre", "LOC")]],
    )


def test_blank_tokens_and_stray_tags_are_said(read, mentions, caplog):
    records = read("Ida\tB-PER\n\u3000\tO\nleft\tO\n\nLeeds\tI-LOC\n")
    assert mentions(records) == [[("Ida", "PER")], [("Leeds", "LOC")]]
    assert "blank tokens left out: 1" in caplog.text
    assert "open with I- instead of B-: 1" in caplog.text


def test_labels_that_differ_in_case_are_pointed_out(read, caplog):
    read("Ida B-PER\nmet O\nRoy B-per\n")
    assert "['PER', 'per'] look alike" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "today\n", "line 7: expected 2 columns"),
        (CLEAN + "New York B-LOC\n", "line 7: expected 2 columns"),
        (CLEAN + "today 0\n", "line 7: '0' is not a tag"),
        ("Ida B-PER B-PER\nleft O O\nLeeds B-LOC B-ORG\n", "column 3 repeats"),
        ("Ida left Leeds.\nIt rained.\n", "no labels"),
        ("Ida left\tB-PER O\nRoy won\tB-PER O\n", "line 1: 'B-PER O' is not a tag"),
        ("\n", "is empty"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(PodaError, match=f"data.txt.*{message}"):
        read(content)


@pytest.mark.parametrize("marker", ["-DOCSTART- O\n\n", "# newdoc id = a\n"])
def test_documents_are_numbered_if_there_are_several(tmp_path, marker):
    (path := tmp_path / "file").write_text(marker + CLEAN + "\n" + marker + CLEAN, encoding="utf-8")
    assert [record["doc_id"] for record in read_records(path)] == [1, 1, 2, 2]
    path.write_text(marker + CLEAN, encoding="utf-8")
    assert [record.get("doc_id") for record in read_records(path)] == [None, None]
