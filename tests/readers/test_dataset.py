import pytest
from datasets import ClassLabel, Dataset, DatasetDict, Features, List, Value

from poda_hf.errors import PodaError
from poda_hf.readers import read_dataset, read_records

TAGGED = Dataset.from_dict(
    {"tokens": [["Ida", "left"]], "ner_tags": [[1, 0]]},
    Features(tokens=List(Value("string")), ner_tags=List(ClassLabel(names=["O", "B-PER"]))),
)
SPAN = {"start": Value("int32"), "end": Value("int32"), "label": ClassLabel(names=["LOC", "PER"])}
SPANNED = Dataset.from_dict(
    {"text": ["Ida left"], "entities": [[{"start": 0, "end": 3, "label": 1}]]},
    Features(text=Value("string"), entities=List(SPAN)),
)
COLUMNAR = Dataset.from_dict(
    {"text": ["Ida left"], "entities": [{"start": [0], "end": [3], "label": [1]}]},
    Features(text=Value("string"), entities={key: List(feature) for key, feature in SPAN.items()}),
)


@pytest.mark.parametrize("dataset", [TAGGED, SPANNED, COLUMNAR])
def test_class_labels_are_named_wherever_the_dataset_lies(dataset, mentions, tmp_path):
    dataset.to_parquet(tmp_path / "data.parquet")
    dataset.save_to_disk(tmp_path / "saved")
    records = list(read_dataset(dataset, "train"))
    assert mentions(records) == [[("Ida", "PER")]]
    assert list(read_records(tmp_path / "data.parquet")) == records
    assert list(read_records(tmp_path / "saved")) == records


def test_a_dataset_by_name(mentions, tmp_path, monkeypatch):
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr("datasets.config.HF_UPDATE_DOWNLOAD_COUNTS", False)
    TAGGED.to_parquet(tmp_path / "ner" / "test.parquet")
    assert mentions(read_records(f"hf:{tmp_path / 'ner'}:test")) == [[("Ida", "PER")]]
    with pytest.raises(PodaError, match="Unknown split"):
        list(read_records(f"hf:{tmp_path / 'ner'}"))


def test_a_split_must_be_chosen():
    with pytest.raises(PodaError, match="splits train; name one"):
        list(read_dataset(DatasetDict(train=TAGGED), "data"))


def test_a_cut_off_parquet_file(read, tmp_path):
    TAGGED.to_parquet(tmp_path / "whole.parquet")
    with pytest.raises(PodaError, match="not a whole parquet file"):
        read((tmp_path / "whole.parquet").read_bytes()[:-20])
