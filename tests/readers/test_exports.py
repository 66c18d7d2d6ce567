import json

import pytest

from poda_hf.errors import PodaError

IDA = {"start": 0, "end": 3, "text": "Ida", "labels": ["PER"]}


def task(text, *annotations, **more):
    return {"data": {"text": text}, "annotations": list(annotations), **more}


def annotation(*values, **more):
    return {"result": [{"type": "labels", "value": value} for value in values], **more}


def test_label_studio_never_turns_unfinished_tasks_into_negatives(read, mentions, caplog):
    tasks = [
        task("Ida left", annotation(IDA)),
        task("It rained", annotation()),
        task("Ida skipped", annotation(was_cancelled=True)),
        task("Ida waits", predictions=[annotation(IDA)]),
    ]
    assert mentions(read(json.dumps(tasks))) == [[("Ida", "PER")], []]
    assert "cancelled tasks skipped: 1" in caplog.text
    assert "not yet annotated, skipped: 1" in caplog.text
    assert len(read(json.dumps(tasks), labelled=False)) == 4


def test_label_studio_prefers_the_ground_truth(read, mentions, caplog):
    tasks = [task("Ida left", annotation(IDA, ground_truth=True), annotation())]
    assert mentions(read(tasks)) == [[("Ida", "PER")]]
    assert "several annotations" in caplog.text


def test_label_studio_html_offsets_are_refused(read):
    with pytest.raises(PodaError, match="plain <Text>"):
        read([task("<p>Ida</p>", annotation({**IDA, "startOffset": 0}))])


def test_label_studio_csv(read, mentions):
    cell = json.dumps([IDA]).replace('"', '""')
    content = (
        f'annotation_id,annotator,id,ner,text\n1,1,1,"{cell}",Ida left\n2,1,2,,It rained\n,,3,,Ida waits\n'
    )
    assert mentions(read(content, "export.csv")) == [[("Ida", "PER")], []]


def test_prodigy_keeps_accepted_tasks_alone(read, mentions):
    spans = [{"start": 0, "end": 3, "label": "PER"}]
    rows = [{"text": "Ida", "spans": spans, "answer": answer} for answer in ("accept", "reject", "ignore")]
    rows += [{"text": "Rain", "answer": "accept"}, {"text": "Ida", "spans": [], "_task_hash": 1}]
    assert mentions(read(rows)) == [[("Ida", "PER")], []]


@pytest.mark.parametrize(
    "row",
    [
        {"text": "Ida left", "label": [[0, 3, "PER"]]},
        {"data": "Ida left", "label": [[0, 3, "PER"]]},
        {"text": "Ida left", "entities": [{"id": 1, "start_offset": 0, "end_offset": 3, "label": "PER"}]},
        {"text": "Ida left", "label": [IDA]},
        {"text": "Ida left", "ents": [{"start": 0, "end": 3, "label": "PER"}]},
        ["Ida left", {"entities": [[0, 3, "PER"]]}],
        {"classes": ["PER"], "annotations": [["Ida left", {"entities": [[0, 3, "PER"]]}]]},
        {
            "paragraphs": [
                {"sentences": [{"tokens": [{"orth": "Ida", "ner": "U-PER"}, {"orth": "left", "ner": "O"}]}]}
            ]
        },
        {"text": ["Ida", "left"], "label": ["B-PER", "O"]},
    ],
)
def test_rows_of_other_tools(read, mentions, row):
    records = read([row])
    assert (records[0]["text"], mentions(records)) == ("Ida left", [[("Ida", "PER")]])


@pytest.mark.parametrize("shift", [0, 2], ids=["code points", "UTF-16"])
@pytest.mark.parametrize("text", ["🚚🚚 Parcel reached Leeds", "🚚🚚 Parcel reached Leeds on time"])
def test_an_emoji_never_shifts_a_mention(read, mentions, text, shift):
    start, end = 18 + shift, 23 + shift
    region = {"start": start, "end": end, "text": "Leeds", "labels": ["LOC"]}
    rows = [{"text": text, "label": [[start, end, "LOC"]]}, task(text, annotation(region))]
    assert mentions(read(rows)) == [[("Leeds", "LOC")]] * 2


def test_ambiguous_units_are_left_to_the_user(read, mentions):
    rows = [{"text": "🚚列车从成都开往西安", "label": [[5, 7, "LOC"]]}]
    with pytest.raises(PodaError, match=r"line 1: .*--format doccano-utf16"):
        read(rows)
    assert mentions(read(rows, format="doccano-utf16")) == [[("成都", "LOC")]]
    assert mentions(read(rows, format="doccano")) == [[("都开", "LOC")]]


def test_label_studio_csv_as_a_spreadsheet_leaves_it(read, mentions):
    cell = '"[{""start"":0,""end"":3,""labels"":[""PER""]}]"'
    table = f"Annotation Id,Annotator,Label,Text\n1,1,{cell},Ida left\n,,,Ida waits\n"
    assert mentions(read(table, "tasks.csv")) == [[("Ida", "PER")]]
    with pytest.raises(PodaError, match=r"line 4: the cell under 'Label'.*see above"):
        read(table + "2,1,see above,Tom left\n", "tasks.csv")
