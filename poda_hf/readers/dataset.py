"""A `datasets.Dataset`: in memory, saved to disk, on the Hub, or as a parquet file."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from poda_hf.errors import PodaError
from poda_hf.readers.reading import Reading
from poda_hf.readers.rows import read_row
from poda_hf.readers.source import Source
from poda_hf.spans import Record

HUB_PREFIX = "hf:"


def matches(source: Source) -> bool:
    if source.path.is_dir():
        return any((source.path / name).is_file() for name in ("state.json", "dataset_dict.json"))
    return source.sample.startswith(b"PAR1\x15")


def read(source: Source) -> Iterator[Record]:
    yield from _read_saved(source) if source.path.is_dir() else _read_parquet(source)


def read_named(reading: Reading) -> Iterator[Record]:
    """`hf:NAME`, `hf:NAME:SPLIT` or `hf:NAME:CONFIG:SPLIT`, through the stock `load_dataset`."""
    from datasets import load_dataset
    from datasets.exceptions import DatasetsError

    name, *rest = reading.name.removeprefix(HUB_PREFIX).split(":", 2)
    split = rest.pop() if rest else "train"
    try:
        dataset = load_dataset(name, *rest, split=split)
    except (DatasetsError, OSError, RuntimeError, ValueError) as error:
        raise PodaError(f"{reading.name}: {error}") from None
    reading.announce(f"the {split} split of a dataset")
    yield from read_loaded(dataset, reading)


def read_loaded(dataset: Iterable[Mapping[str, Any]], reading: Reading) -> Iterator[Record]:
    if isinstance(dataset, Mapping):
        raise PodaError(f"{reading.name} has the splits {', '.join(map(str, dataset))}; name one of them")
    features = getattr(dataset, "features", None)
    yield from _read_rows(dataset, features.to_dict() if features else {}, reading)


def _read_saved(source: Source) -> Iterator[Record]:
    from datasets import load_from_disk

    source.announce("a saved dataset")
    yield from read_loaded(load_from_disk(str(source.path)), source)


def _read_parquet(source: Source) -> Iterator[Record]:
    from pyarrow import ArrowException, parquet

    source.announce("parquet")
    try:
        with parquet.ParquetFile(source.path) as file:
            described = json.loads((file.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
            rows = (row for batch in file.iter_batches(1000) for row in batch.to_pylist())
            yield from _read_rows(rows, described.get("info", {}).get("features"), source)
    except (ArrowException, OSError) as error:
        raise PodaError(f"{source.name} is not a whole parquet file: {error}") from None


def _read_rows(rows: Iterable[Any], features: Any, reading: Reading) -> Iterator[Record]:
    for index, row in enumerate(rows):
        yield from read_row(as_json(row, features), f"{reading.name}, row {index}", reading)


def as_json(value: Any, feature: Any = None) -> Any:
    """The value as JSON would hold it: class numbers named, absent keys dropped, arrays as lists.

    `feature` is its description, as `Features.to_dict` and a parquet file's metadata give it.
    """
    if isinstance(feature, list):  # How `datasets` described a list before version 4.
        feature = {"feature": feature[0]}
    feature = feature or {}
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        members = feature["feature"] if "_type" in feature and "feature" in feature else feature
        return {key: as_json(item, members.get(key)) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [as_json(item, feature.get("feature", feature)) for item in value]
    if isinstance(value, int) and feature.get("_type") == "ClassLabel" and 0 <= value < len(feature["names"]):
        return feature["names"][value]
    return value if value is None or isinstance(value, str | int | float) else str(value)
