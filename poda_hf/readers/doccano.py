"""Records as JSON lines for doccano's import. Its exports are read by `character_spans`."""

import json
from collections.abc import Iterable
from typing import TextIO

from poda_hf.readers.reading import without
from poda_hf.spans import Record


def write(records: Iterable[Record], stream: TextIO) -> None:
    for record in records:
        label = [[entity["start"], entity["end"], entity["label"]] for entity in record["entities"]]
        stream.write(json.dumps({**without(record, "entities"), "label": label}, ensure_ascii=False) + "\n")
