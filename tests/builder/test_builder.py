import pytest
from datasets import GeneratorBasedBuilder, load_dataset

from poda_hf.builder import Inputs, PairOptions, PodaNer, build
from poda_hf.errors import PodaError


def prepared(**arguments):
    builder = PodaNer(**arguments)
    assert isinstance(builder, GeneratorBasedBuilder)
    builder.download_and_prepare()
    return {split: list(rows) for split, rows in builder.as_dataset().items()}


@pytest.mark.parametrize("name", ["mit_movie_k5_s2", "genia_k5_pairs"])
def test_it_gives_the_rows_of_the_folder(source, name):
    build([name], inputs=Inputs(source=source), pair_options=PairOptions(num_orders=1))
    expected = {split: list(rows) for split, rows in load_dataset("poda_ner", name).items()}
    arguments = {"config_name": name, "data_dir": str(source), "num_orders": 1}
    assert prepared(**arguments) == expected
    assert prepared(**arguments) == expected  # From the cache.
    assert list(PodaNer(**arguments).as_streaming_dataset()["train"]) == expected["train"]


def test_its_cache_follows_the_files(source, write_corpus):
    for verb in ("left", "visited"):
        path = write_corpus("source/wnut17/wnut17train.conll", verb=verb)
        public = prepared(config_name="wnut17_k5", data_dir=str(source))
        own = prepared(config_name="mine_k5", data_files=str(path))
        assert own["train"] == public["train"]
        assert own["train"][0]["tokens"][1] == verb


@pytest.mark.parametrize(
    ("name", "split", "cause"),
    [("mine", "train", "names no size"), ("mine_k5", "dev", "'dev' is not one of the splits")],
)
def test_mistakes_are_named(write_corpus, name, split, cause):
    path = str(write_corpus("mine.txt"))
    with pytest.raises(PodaError, match=cause):
        PodaNer(config_name=name, data_files={"train": path, split: path})
