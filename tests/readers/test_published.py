"""Published corpora and real exports, which lie beside the checkout."""

import csv
import json

import pytest

from poda_hf.errors import PodaError
from poda_hf.readers import read_records


def test_counts_equal_the_published_ones(shared):
    with (shared / "sources.tsv").open() as stream:
        files = [row for row in csv.DictReader(stream, delimiter="\t") if row["sentences"]]
    # One large file of each layout is enough.
    large = ("genia/dev", "wnut17train", "nested/", "uner/")
    for row in files:
        path = shared / row["file"]
        if path.stat().st_size < 200_000 or any(part in row["file"] for part in (*large, "zh_dev")):
            records = list(read_records(path))
            counts = (len(records), sum(len(record["entities"]) for record in records))
            assert counts == (int(row["sentences"]), int(row["entities"])), row["file"]


def test_awkward_files(shared, mentions):
    folder = shared / "cases" / "files"
    for name, expected in json.loads((folder / "expected.json").read_text(encoding="utf-8")).items():
        if "mentions" in expected:
            assert mentions(read_records(folder / name)) == [
                list(map(tuple, one)) for one in expected["mentions"]
            ]
        else:
            with pytest.raises(PodaError, match=f"{name}, line {expected['error_names_line']}:"):
                list(read_records(folder / name))


@pytest.mark.parametrize("pattern", ["label_studio/*", "spacy/ner-*"])
def test_one_project_in_several_formats_gives_the_same_mentions(shared, mentions, pattern):
    found = [
        [pair for pairs in mentions(read_records(path)) for pair in pairs]
        for path in (shared / "formats").glob(pattern)
    ]
    assert len(found) > 1
    assert found[0]
    assert all(one == found[0] for one in found)


def test_every_brat_annotation_is_read(shared):
    folder = shared / "formats" / "brat"
    lines = [line for path in folder.rglob("*.ann") for line in path.read_bytes().splitlines()]
    assert sum(len(record["entities"]) for record in read_records(folder)) == sum(
        line[:1] == b"T" for line in lines
    )
