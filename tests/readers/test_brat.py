import pytest

from poda_hf.errors import PodaError
from poda_hf.readers import read_records

TEXT = "Ida came.\nHer arm and leg hurt."
LABELS = "T1\tPER 0 3\tIda\nT2\tPAIN 14 17;26 30\tarm hurt\nR1\tFeels Arg1:T1 Arg2:T2\n#1\tNotes T1\tsure\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    (tmp_path / "a.ann").write_text(LABELS)
    return tmp_path


@pytest.mark.parametrize("name", ["", "a.txt", "a.ann"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_pair_or_its_folder(folder, name, line_end):
    (folder / "a.txt").write_text(TEXT, newline=line_end)
    (record,) = read_records(folder / name)
    assert (record["id"], record["text"]) == ("a", TEXT)
    assert [entity.get("fragments") for entity in record["entities"]] == [None, [[14, 17], [26, 30]]]


def test_documents_not_yet_annotated_are_skipped(folder, caplog):
    for name, content in {"b.txt": "Roy", "b.ann": "", "c.txt": "Leeds"}.items():
        (folder / name).write_text(content)
    assert [record["id"] for record in read_records(folder)] == ["a"]
    assert "skipped: 2" in caplog.text
    assert [record["id"] for record in read_records(folder, labelled=False)] == ["a", "b", "c"]


def test_an_edited_text_is_refused(folder):
    (folder / "a.txt").write_text(TEXT.replace("came", "arrived"))
    with pytest.raises(PodaError, match=r"a\.ann, line 2: .*its text says 'arm hurt'"):
        list(read_records(folder))


def test_a_missing_text_is_named(folder):
    (folder / "a.txt").unlink()
    with pytest.raises(PodaError, match=r"needs its text, a\.txt"):
        list(read_records(folder / "a.ann"))
