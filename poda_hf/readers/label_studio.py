"""Label Studio's tasks: the full JSON export, and the flat rows of JSON-MIN and CSV."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TextIO

from poda_hf.errors import PodaError
from poda_hf.readers.character_spans import TEXT_KEYS
from poda_hf.readers.entities import clean_entities, parse_entity
from poda_hf.readers.reading import Reading, find_key, objects, shorten, without
from poda_hf.readers.utf16 import to_code_points
from poda_hf.spans import Entity, Record

_BOOKKEEPING = ("annotation_id", "annotator", "created_at", "updated_at", "lead_time", "was_cancelled")


def own_spelling(column: str) -> str:
    """A spreadsheet's `Annotation Id` is `annotation_id`, which tells the tasks that nobody has seen."""
    spelling = "_".join(column.lower().split())
    return spelling if spelling in _BOOKKEEPING else column


def matches(row: Mapping[str, Any]) -> bool:
    if _is_task(row):
        return True
    if row.get("entities") is not None and "entities" not in _region_keys(row):
        return False
    return bool(_region_keys(row)) or ("annotation_id" in row and "annotator" in row)


def read(row: Mapping[str, Any], reading: Reading) -> Iterator[Record]:
    reading.announce("Label Studio's export")
    if _is_task(row):
        data = {"id": row["id"], **row["data"]} if "id" in row else row["data"]
    else:
        data = without(row, *_BOOKKEEPING, *_region_keys(row))
    text_key = _find_text(data)
    text, fields = data[text_key], without(data, text_key, "text", "entities")
    if not reading.labelled:
        yield {"text": text, **fields}
        return
    regions = _task_regions(row, reading) if _is_task(row) else _flat_regions(row, reading)
    if regions is not None:
        entities = [entity for region in regions for entity in _entities(region, reading)]
        entities = clean_entities(text, to_code_points(text, entities, reading, trusted=False), reading)
        yield {"text": text, "entities": entities, **fields}


def write(records: Iterable[Record], stream: TextIO) -> None:
    """Tasks to import into a project whose tags are `<Labels name="label">` and `<Text name="text">`."""
    tasks = []
    for record in records:
        results = [
            {
                "from_name": "label",
                "to_name": "text",
                "type": "labels",
                "value": {
                    "start": entity["start"],
                    "end": entity["end"],
                    "text": record["text"][entity["start"] : entity["end"]],
                    "labels": [entity["label"]],
                },
            }
            for entity in record["entities"]
        ]
        tasks.append({"data": without(record, "entities"), "annotations": [{"result": results}]})
    stream.write("[\n" + ",\n".join(json.dumps(task, ensure_ascii=False) for task in tasks) + "\n]\n")


def _is_task(row: Mapping[str, Any]) -> bool:
    return isinstance(row.get("data"), Mapping) and "text" not in row and "tokens" not in row


def _region_keys(row: Mapping[str, Any]) -> list[str]:
    """A flat row names its entities after the project's own tag."""
    return [
        key
        for key, value in row.items()
        if isinstance(value, list)
        and any(isinstance(item, Mapping) and "start" in item and "labels" in item for item in value)
    ]


def _find_text(data: Mapping[str, Any]) -> str:
    if key := find_key(data, *TEXT_KEYS, holding=str):
        return key
    keys = [key for key, value in data.items() if isinstance(value, str) and key != "id"]
    if len(keys) != 1:
        raise PodaError(f'cannot tell which of {shorten(list(data))} is the text; name it "text"')
    return keys[0]


def _task_regions(task: Mapping[str, Any], reading: Reading) -> list[Mapping[str, Any]] | None:
    """None for a task that says nothing about its entities. A model's predictions are not labels."""
    annotations = objects(task, "annotations") or objects(task, "completions")
    finished = [one for one in annotations if not (one.get("was_cancelled") or one.get("skipped"))]
    if not finished:
        reading.notes["cancelled tasks skipped" if annotations else "tasks not yet annotated, skipped"] += 1
        return None
    if len(finished) > 1:
        reading.notes["tasks with several annotations, of which the ground truth or latest was read"] += 1
    chosen = max(
        reversed(finished), key=lambda one: (bool(one.get("ground_truth")), str(one.get("updated_at") or ""))
    )
    # Choices, ratings and relations have no offsets.
    results = [
        result
        for result in objects(chosen, "result")
        if isinstance(result.get("value"), Mapping)
        and ("start" in result["value"] or "labels" in result["value"])
    ]
    if len({str(result.get("to_name")) for result in results}) > 1:
        raise PodaError("this task labels several texts; only one a task can be read")
    return [result["value"] for result in results if str(result.get("type", "labels")).endswith("labels")]


def _flat_regions(row: Mapping[str, Any], reading: Reading) -> list[Mapping[str, Any]] | None:
    regions = [region for key in _region_keys(row) for region in objects(row, key)]
    if str(row.get("was_cancelled")).lower() == "true":
        reading.notes["cancelled tasks skipped"] += 1
        return None
    if not regions and row.get("annotation_id") in (None, ""):
        reading.notes["tasks not yet annotated, skipped"] += 1
        return None
    return regions


def _entities(region: Mapping[str, Any], reading: Reading) -> list[Entity]:
    if "startOffset" in region or not isinstance(region.get("labels"), list):
        raise PodaError(f"only <Labels> on a plain <Text> can be read, found {shorten(region)}")
    if not region["labels"]:
        reading.notes["selections without a label, left out"] += 1
    return [parse_entity({**without(region, "score"), "label": label}) for label in region["labels"]]
