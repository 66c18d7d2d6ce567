import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poda_hf.errors import PodaError
from poda_hf.readers import FORMAT_NAMES, clean_record
from poda_hf.readers.writing import write_records

KEYS = (
    "text tokens entities spans label labels ner ners sentence sentences ner_tags entity_mentions data "
    "annotations result value paragraphs orth start end type index fragments answer annotation_id annotator"
)
VALUES = st.recursive(
    st.none() | st.integers(-1, 4) | st.floats() | st.sampled_from(["", " ", "Ida 🚚 left", "O", "B-PER"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4)
    ),
)
PIECES = [
    *' \t\n\n\r,;|"#[]{}_é成',
    "Ida",
    "O",
    "B-PER",
    "I-PER",
    "word",
    "tag",
    "text",
    "1",
    "0,1 PER",
    "-DOCSTART-",
]


@st.composite
def records(draw):
    text = draw(st.text('ab B-O#.,"\n\t\u00a0é成都🚚', min_size=1, max_size=20).filter(str.strip))
    offsets = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    spans = draw(st.lists(st.tuples(offsets, st.sampled_from(["PER", "due-date", "job title"])), max_size=3))
    return clean_record({"text": text, "entities": [[*pair, label] for pair, label in spans]}, "drawn")


def written(originals, format):
    write_records(originals, stream := io.StringIO(), format=format)
    return stream.getvalue()


def assert_valid_or_refused(read, content, **options):
    try:
        found = read(content, **options)
    except PodaError as error:
        assert "data.txt" in str(error)
        return
    for record in found:
        assert isinstance(record["text"], str)
        assert ("entities" in record) == options["labelled"]
        for entity in record.get("entities", ()):
            mention = record["text"][entity["start"] : entity["end"]]
            assert mention == mention.strip() != ""
            assert len(mention) == entity["end"] - entity["start"]


@given(
    st.binary() | st.lists(st.sampled_from(PIECES), max_size=40).map("".join),
    st.none() | st.sampled_from([name for name in FORMAT_NAMES if name != "parquet"]),
    st.booleans(),
)
def test_any_file_gives_records_or_our_error(read, content, format, labelled):
    assert_valid_or_refused(read, content, format=format, labelled=labelled)


@given(st.dictionaries(st.sampled_from(KEYS.split()), VALUES), st.booleans())
def test_any_json_gives_records_or_our_error(read, row, labelled):
    assert_valid_or_refused(read, json.dumps(row), labelled=labelled)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"), min_size=1), st.booleans())
def test_unicode_is_never_taken_for_cp1252(read, text, wide):
    content = text.encode("utf-16" if wide else "utf-8")
    assert read(content, labelled=False, format="document") == [{"text": text}]


@pytest.mark.parametrize("format", ["records", "label-studio", "doccano"])
@given(st.lists(records(), min_size=1, max_size=3))
def test_writing_then_reading_is_the_identity(read, format, originals):
    found = read(written(originals, format), format="doccano" if format == "doccano" else None)
    for record in found:
        for entity in record["entities"]:
            entity.pop("text", None)
    assert found == originals


@given(st.lists(records(), min_size=1, max_size=3))
def test_conll_keeps_every_mention_and_then_every_offset(read, mentions, originals):
    def unspaced(some):
        return [sorted(("".join(text.split()), label) for text, label in pairs) for pairs in mentions(some)]

    found = read(written(originals, "conll"))
    assert unspaced(found) == unspaced(originals)
    assert read(written(found, "conll")) == found
