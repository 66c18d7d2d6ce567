"""Records as the rows of a dataset, whose columns must be the same throughout."""

from collections.abc import Sequence
from typing import Any

from datasets import Features, List, Value

from poda_hf.spans import Record

PAIR_FEATURES = Features({"source": Value("string"), "target": Value("string")})


def features_of(records: Sequence[Record]) -> Features:
    """`text` and `entities`, with the optional fields that these records can fill."""
    entity = {"start": Value("int32"), "end": Value("int32"), "label": Value("string")}
    if any(entity.get("fragments") for record in records for entity in record["entities"]):
        entity["fragments"] = List(List(Value("int32")))
    optional = {"tokens": List(Value("string")), "id": Value("string"), "language": Value("string")}
    present = {name: kind for name, kind in optional.items() if _all_have(records, name)}
    return Features({"text": Value("string"), "entities": List(entity), **present})


def as_row(record: Record, features: Features, *, labelled: bool = True) -> dict[str, Any]:
    """Without labels, `entities` is None: an empty list would claim that the text has none."""
    row = {name: record[name] for name in features}
    fields = features["entities"].feature
    entities = [{name: entity.get(name) for name in fields} for entity in record["entities"]]
    row["entities"] = entities if labelled else None
    return row | {name: str(row[name]) for name in ("id", "language") if name in row}


def _all_have(records: Sequence[Record], name: str) -> bool:
    if name == "tokens":  # Some annotation tools give objects under this name.
        return all(
            isinstance(tokens := record.get(name), list) and all(isinstance(token, str) for token in tokens)
            for record in records
        )
    return all(record.get(name) is not None for record in records)
