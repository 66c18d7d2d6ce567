import pytest

from poda_hf.errors import PodaError
from poda_hf.limits import MAX_CHARACTERS, MAX_DEPTH, MAX_TYPES
from poda_hf.readers import read_dataset


def nested(depth):
    return [{"text": "a" * depth, "entities": [[0, end + 1, "X"] for end in range(depth)]}]


def typed(types):
    return [{"text": "a", "entities": [[0, 1, f"T{number}"]]} for number in range(types)]


def test_up_to_the_limits(read):
    assert len(read(nested(MAX_DEPTH))[0]["entities"]) == MAX_DEPTH
    assert len(read(typed(MAX_TYPES))) == MAX_TYPES
    assert read("a" * MAX_CHARACTERS, labelled=False, format="document")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (nested(MAX_DEPTH + 1), "record 1: 33 entities overlap in one place"),
        (typed(MAX_TYPES + 1), "record 1001: there may be at most 1,000 types"),
    ],
)
def test_past_the_limits(read, rows, message):
    with pytest.raises(PodaError, match=f"data.txt, {message}"):
        read(rows)
    with pytest.raises(PodaError, match=f"the training data, {message}"):
        list(read_dataset(rows, "the training data"))


@pytest.mark.parametrize("format", ["text", "document"])
def test_a_text_that_is_too_long(read, format):
    with pytest.raises(PodaError, match=r"data\.txt.*at most 20,000,000 characters"):
        read("a" * (MAX_CHARACTERS + 1), labelled=False, format=format)
