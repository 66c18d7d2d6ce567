import io
import json
import tracemalloc

import pytest

from poda_hf.errors import PodaError
from poda_hf.readers import read_records


@pytest.mark.parametrize(
    "lines",
    [
        ["Ida left Leeds.", "", "  It rained.\u2028Hard. "],
        ["They flew the B-52"],
        ["Plan B", "Vitamin E", "Malcolm X"],
        ["Send an E-mail", "Wear a T-shirt", "Make a U-turn"],
        ["Her blood is type O", "He left", "It rained all week"],
        ["[Music] Hello", "[1] Ida Roy"],
        ["{name} left Leeds"],
        ['{"a": 1} is an object'],
        ['"Stop," she said.', '"Why?"'],
        ["The march drew a crowd", "1,500 people", "1,3 litres"],
        ["Words, labels and tags", "are what we sell, and more"],
        ["text", "more text"],
        ["# Title", "Some text"],
        ["Leeds\tEngland", "Bergen\tNorway"],
    ],
)
def test_prose_is_one_text_a_line(read, lines):
    assert read("\r\n".join(lines), labelled=False) == [{"text": line} for line in lines]


@pytest.mark.parametrize("piece", ["a-", "Ida left, ", "成"])
def test_one_enormous_line(read, piece):
    assert read(piece * 500_000, labelled=False) == [{"text": piece * 500_000}]


def test_a_document_is_kept_as_it_was_saved(read):
    assert read("Ida left.\r\n\r\nLeeds\n", labelled=False, format="document") == [
        {"text": "Ida left.\r\n\r\nLeeds\n"}
    ]


def test_broken_labels_are_ignored_and_other_fields_pass(read):
    rows = [
        {"text": "Ida", "entities": "broken", "label": "news", "tags": ["a"], "meta": {"x": None}},
        {"text": "Roy", "label": [[0, 99, "PER"]], "answer": "reject"},
        {"tokens": ["Ida", "left"], "ner_tags": [7]},
    ]
    assert read(rows, labelled=False) == [
        {"text": "Ida", "label": "news", "tags": ["a"], "meta": {"x": None}},
        {"text": "Roy", "answer": "reject"},
        {"text": "Ida left", "tokens": ["Ida", "left"]},
    ]


def test_a_column_file_with_broken_tags(read):
    records = read("Ida B-PER\nleft O\nLeeds ???\nat O\nten\nto O\nsix O\n.  O\n", labelled=False)
    assert [record["text"] for record in records] == ["Ida left Leeds at ten to six ."]


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("Málaga\n".encode("utf-16"))))
    assert list(read_records("-", labelled=False)) == [{"text": "Málaga"}]


def test_other_encodings_are_named_by_the_user(read):
    text = "Поезд идёт из Москвы в Казань"
    with pytest.raises(PodaError, match="--encoding"):
        read(text.encode("cp1251"), labelled=False)
    assert read(text.encode("cp1251"), labelled=False, encoding="cp1251") == [{"text": text}]
    with pytest.raises(PodaError, match="line 2: this is not utf-8"):
        read(f"Ida\n{text}".encode("cp1251"), labelled=False, encoding="utf-8")
    with pytest.raises(PodaError, match="unknown encoding"):
        read(text, encoding="klingon")


@pytest.mark.parametrize("wrap", [str, lambda text: json.dumps({"text": text})])
def test_memory_does_not_grow_with_the_file(tmp_path, wrap):
    path, peaks = tmp_path / "texts", []
    for lines in (300, 3000):
        path.write_text((wrap("Ida left Leeds. " * 250) + "\n") * lines)
        tracemalloc.start()
        assert sum(1 for _ in read_records(path, labelled=False)) == lines
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]
