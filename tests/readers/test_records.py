import json

import pytest

from poda_hf.errors import PodaError
from poda_hf.readers import clean_record

IDA = {"start": 0, "end": 3, "label": "PER"}
RECORD = {"text": "Ida left", "entities": [IDA], "id": 7}


@pytest.mark.parametrize(
    "content",
    [
        f"{json.dumps(RECORD)}\r\n\r\n\ufeff{json.dumps(RECORD)}",
        json.dumps([RECORD, RECORD]),
        json.dumps([RECORD, RECORD], indent=2),
        json.dumps(RECORD, indent=2) * 2,
        json.dumps({"version": 1, "data": [RECORD, RECORD]}),
    ],
)
def test_json_layouts(read, content):
    assert read(content) == [RECORD, RECORD]


def test_entities_are_trimmed_merged_and_ordered(read, caplog):
    spans = [[8, 14, "LOC"], [0, 3, "PER"], [0, 4, "PER"], [3, 4, "PER"]]
    (record,) = read([{"text": "Ida left Leeds", "entities": spans}])
    assert record["entities"] == [IDA, {"start": 9, "end": 14, "label": "LOC"}]
    for note in ("trimmed of white space: 2", "merged: 1", "white space alone, left out: 1"):
        assert note in caplog.text


def test_scores_and_fragments_are_kept(read):
    entity = {"start": 0, "end": 14, "label": "X", "score": 0.5, "fragments": [[0, 3], [9, 14]]}
    assert read([{"text": "Ida left Leeds", "entities": [entity]}])[0]["entities"] == [entity]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "Ida', "cut-off JSON"),
        ('{"text": "Ida"}', "no labels"),
        ('{"text": 7, "entities": []}', "should be a string"),
        ('{"text": "Ida", "entities": [[0, 9, "PER"]]}', "past the end"),
        ('{"text": "Ida", "entities": [[2, 1, "PER"]]}', "end after its start"),
        ('{"text": "Ida", "entities": [[0, 2.5, "PER"]]}', "not a whole number"),
        ('{"text": "Ida", "entities": [[0, 3, 1]]}', "label 1 is not a name"),
        ('{"text": "Ida", "entities": [{"start": 0, "end": 2, "label": "P", "text": "Ida"}]}', "covers 'Id'"),
        ('{"text": "\\ud83d", "entities": []}', "half of an emoji"),
        ('{"tokens": ["Ida", "left"], "ner_tags": ["B-PER"]}', "2 tokens but 1 tags"),
        ('{"tokens": ["Ida"], "ner_tags": [1]}', "ClassLabel"),
        (
            '{"text": "Ida", "tokens": ["Ida"], "entities": [{"start": 0, "end": 1, "type": "P"}]}',
            "count tokens",
        ),
        pytest.param("[" * 100_000, "JSON", id="deep"),
    ],
)
def test_faults_name_the_line(read, line, message):
    with pytest.raises(PodaError, match=f"data.txt, line 3: .*{message}"):
        read(f"{json.dumps(RECORD)}\n\n{line}\n")


def test_a_fault_in_an_array_names_the_line_and_the_item(read):
    with pytest.raises(PodaError, match="line 3, item 2: "):
        read(f'[\n{json.dumps(RECORD)},\n{{"text": "Ida"}}\n]')


def test_tokens_keep_the_text_that_came_with_them(read, mentions):
    (record,) = read([{"text": "In Leeds.", "tokens": ["In", "Leeds", "."], "tags": ["O", "B-LOC", "O"]}])
    assert (record["text"], mentions([record])) == ("In Leeds.", [[("Leeds", "LOC")]])


def test_clean_record_takes_none_for_absent():
    row = {
        "text": "Ida left",
        "entities": [{**IDA, "score": None, "fragments": None}],
        "tokens": None,
        "id": 7,
    }
    assert clean_record(row, "row 1") == RECORD


def test_clean_record_errors_start_with_the_place():
    with pytest.raises(PodaError, match=r"^train, row 4: .*no labels"):
        clean_record({"text": "Ida", "entities": None}, "train, row 4")
