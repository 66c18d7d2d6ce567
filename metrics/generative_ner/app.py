"""The page of the metric's Space. evaluate's own widget needs a Gradio that is long out of date."""

import json
import sys
from pathlib import Path
from typing import Any

import evaluate
import gradio

HERE = Path(__file__).parent
EXAMPLE = {
    "predictions": ["Ida = person; York = location"],
    "references": [[{"start": 0, "end": 3, "label": "PER"}, {"start": 9, "end": 14, "label": "LOC"}]],
    "texts": ["Ida left Leeds"],
}

sys.path[:0] = map(str, HERE.glob("poda_hf-*.whl"))


def compute(arguments: str) -> Any:
    try:
        # A metric keeps the rows that it is given, so visitors cannot share one.
        return evaluate.load(str(HERE / "generative_ner.py"), keep_in_memory=True).compute(
            **json.loads(arguments)
        )
    except (ValueError, TypeError) as error:
        return {"error": str(error)}


page = gradio.Interface(
    compute,
    gradio.Code(json.dumps(EXAMPLE, indent=2), language="json", label="The arguments of compute"),
    gradio.JSON(label="Scores"),
    title="Metric: generative_ner",
    flagging_mode="never",
    analytics_enabled=False,
)

if __name__ == "__main__":
    page.launch()
