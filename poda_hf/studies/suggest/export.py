"""Suggestions for an annotation tool."""

import io
import json
from collections.abc import Sequence
from typing import TextIO

from poda_hf.readers.writing import write_records
from poda_hf.spans import Record


def write_suggestions(records: Sequence[Record], stream: TextIO, *, format: str) -> None:
    if format != "label-studio":
        write_records(records, stream, format=format)
        return
    # As annotations, a model's guesses would pass for finished work, and come back in the export as labels.
    write_records(records, labelled := io.StringIO(), format=format)
    tasks = [
        {"data": task["data"], "predictions": [{"model_version": "poda", **task["annotations"][0]}]}
        for task in json.loads(labelled.getvalue())
    ]
    print(json.dumps(tasks, ensure_ascii=False, indent=1), file=stream)
