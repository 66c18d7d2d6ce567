import pytest

from poda_hf.errors import PodaError

SENTENCES = [["It", "rained"], ["The", "Leeds", "Trust", "met"]]
EXPECTED = [[], [("Leeds Trust", "ORG"), ("Leeds", "LOC")]]


def exclusive(key, label):
    spans = [{"start": 1, "end": 3, label: "ORG"}, {"start": 1, "end": 2, label: "LOC"}]
    return [{"tokens": SENTENCES[0], key: []}, {"tokens": SENTENCES[1], key: spans}]


@pytest.mark.parametrize(
    "content",
    [
        "It rained\n\n\nThe Leeds Trust met\n1,3 ORG|1,2 LOC\n\n",
        "It rained\n\nThe Leeds Trust met\n1,3 ORG|1,2 LOC",
        "It rained\nPRP VBD\n\n\nThe Leeds Trust met\nDT NNP NNP VBD\n1,3,2,3 ORG|1,2,1,2 LOC\n\n",
        exclusive("entities", "type"),
        exclusive("entity_mentions", "entity_type"),
        [{"sentences": SENTENCES, "ner": [[], [[3, 4, "ORG"], [3, 3, "LOC"]]]}],
        [{"sentences": SENTENCES, "ners": [[], [[1, 2, "ORG"], [1, 1, "LOC"]]]}],
        [
            {"sentence": SENTENCES[0], "ner": []},
            {
                "sentence": SENTENCES[1],
                "ner": [{"index": [1, 2], "type": "ORG"}, {"index": [1], "type": "LOC"}],
            },
        ],
    ],
    ids=["3 lines", "tidied", "4 lines with heads", "Locate-and-Label", "CNN", "DyGIE", "BART-NER", "W2NER"],
)
def test_each_format_counts_its_own_way(read, mentions, content):
    records = read(content)
    assert mentions(records) == EXPECTED
    assert [record["tokens"] for record in records] == SENTENCES
    assert [record["tokens"] for record in read(content, labelled=False)] == SENTENCES


def test_w2ner_gaps_become_fragments(read):
    (record,) = read([{"sentence": ["arm", "and", "leg", "pain"], "ner": [{"index": [0, 3], "type": "ADR"}]}])
    assert record["entities"] == [{"start": 0, "end": 16, "label": "ADR", "fragments": [[0, 3], [12, 16]]}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Ida left\n0,1 PER\n\nRoy left\n0,3 PER\n", "line 5: .*does not fit a sentence of 2 tokens"),
        ("Ida left\n0,1 PER\n\nRoy left\n0-1 PER\n", "line 5: expected entities"),
        ([{"sentences": SENTENCES, "ner": [[], [[1, 2, "ORG"]]]}], "line 1: .*does not fit"),
        ([{"sentences": SENTENCES, "ner": [[]]}], "line 1: .*each of 2 sentences"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(PodaError, match=message):
        read(content)
