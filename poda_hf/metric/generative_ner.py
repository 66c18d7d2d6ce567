"""The generative_ner metric.

`evaluate.load` copies this file and scans its imports, so they are absolute and take one line each.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import datasets
import evaluate

from poda_hf.errors import PodaError
from poda_hf.metric.rows import plain_entities
from poda_hf.scoring import score
from poda_hf.spans import labels_of
from poda_hf.targets.poda import read_generated

_INPUTS = """
Args:
    predictions: for each text, a list of entities or the string that a model generated.
    references: for each text, a list of entities: `start`, `end`, and `label` or `entity_group`.
    texts: the source texts, without any instruction. Needed for generated strings and for `io`.
    target_format: "compact" or "brackets", the layout of generated strings.
    labels: the types that a generated string may name, or a mapping from each to its wording.
        By default, those of the references.
    io: score as IO tags would, with neighbours of one type as one entity.
Returns:
    precision, recall, f1, macro_f1, per_type, support, predicted, correct, unreadable and invented;
    also nested, if the references nest, and calibration_error, if every prediction has a score.
"""


class GenerativeNer(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="Exact-match scores for named entities, given as spans or as generated strings.",
            citation="",
            inputs_description=_INPUTS,
            # Rows are kept as JSON. Given a choice of features, the library guesses from the first row,
            # and an empty one misleads it.
            features=datasets.Features(
                {"predictions": datasets.Value("string"), "references": datasets.Value("string")}
            ),
        )

    def add(self, *, prediction: Any = None, reference: Any = None, **row: Any) -> None:
        """Adds one row. Its source goes in `text`; the plural names work too, as in stock metrics."""
        prediction = row.pop("predictions", prediction)
        reference = row.pop("references", reference)
        text = row.pop("text", row.pop("texts", None))
        if row:
            raise PodaError(f"`add` takes prediction, reference and text, not {', '.join(row)}")
        self.add_batch(predictions=[prediction], references=[reference], texts=[text])

    def add_batch(self, *, predictions: Any = None, references: Any = None, texts: Any = None) -> None:
        """Adds rows, to be scored by the next `compute`."""
        if predictions is None or references is None:
            raise PodaError("give both predictions and references")
        if isinstance(predictions, str) or len(predictions) != len(references):
            raise PodaError(
                f"predictions must be a list as long as references, which has {len(references)} rows"
            )
        super().add_batch(
            predictions=[
                json.dumps(row if isinstance(row, str) else plain_entities(row, f"predictions[{number}]"))
                for number, row in enumerate(predictions)
            ],
            references=[
                json.dumps({"text": text, "entities": plain_entities(row, f"references[{number}]")})
                for number, (row, text) in enumerate(
                    zip(references, _one_a_row(texts, references), strict=True)
                )
            ],
        )

    def compute(
        self, *, predictions: Any = None, references: Any = None, texts: Any = None, **options: Any
    ) -> dict[str, Any] | None:
        """Scores these rows and those added before. Processes other than the first get None."""
        if predictions is None and references is None:
            return super().compute(texts=texts, **options)
        # Texts travel with their rows, which may be gathered from several processes.
        self.add_batch(predictions=predictions, references=references, texts=texts)
        return super().compute(**options)

    def _compute(
        self,
        *,
        predictions: list[str],
        references: list[str],
        texts: Sequence[str] | None = None,
        target_format: str = "compact",
        labels: Sequence[str] | Mapping[str, str] | None = None,
        io: bool = False,
    ) -> dict[str, Any]:
        rows = [json.loads(row) for row in predictions]
        records = [json.loads(row) for row in references]
        sources = [record["text"] for record in records] if texts is None else _one_a_row(texts, records)
        labels = labels_of(records) if labels is None else labels
        unreadable = invented = 0
        for number, (row, text) in enumerate(zip(rows, sources, strict=True)):
            if not isinstance(row, str):
                continue
            if text is None:
                raise PodaError("generated strings need `texts`, in which to find their mentions")
            reading = read_generated(row, text, target_format=target_format, labels=labels)
            rows[number] = reading.entities
            unreadable += reading.unreadable
            invented += reading.invented
        gold = [record["entities"] for record in records]
        scores = score(rows, gold, texts=None if None in sources else sources, io=io, invented=invented)
        return {**scores, "unreadable": unreadable, "invented": invented}


def _one_a_row(texts: Any, references: Sequence[Any]) -> list[Any]:
    if texts is None:
        return [None] * len(references)
    if isinstance(texts, str) or len(texts) != len(references):
        raise PodaError(f"texts must be a list as long as references, which has {len(references)} rows")
    if not all(isinstance(text, str | None) for text in texts):
        raise PodaError("each of the texts must be one string, not a list of tokens")
    return list(texts)
