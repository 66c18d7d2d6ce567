"""Serves this model on Inference Endpoints, in the form of the token-classification task."""

import sys
from pathlib import Path
from typing import Any


class EndpointHandler:
    def __init__(self, path: str = ".") -> None:
        # requirements.txt installs the dependencies. The package itself is the wheel beside the weights.
        sys.path[:0] = map(str, Path(path).absolute().glob("poda_hf-*.whl"))
        import poda_hf

        self.pipeline = poda_hf.pipeline(path or ".")

    def __call__(self, data: dict[str, Any]) -> list[Any]:
        """`inputs` is a text or a list of texts. `parameters` may hold `threshold` and `ignore_labels`."""
        inputs, parameters = data.get("inputs"), data.get("parameters") or {}
        if not isinstance(inputs, str | list):
            raise ValueError('send {"inputs": "a text"}, or a list of texts')
        threshold, ignored = parameters.get("threshold"), parameters.get("ignore_labels") or ()
        found = self.pipeline(
            [inputs] if isinstance(inputs, str) else inputs,
            threshold=None if threshold is None else float(threshold),
        )
        kept = [[entity for entity in row if entity["entity_group"] not in ignored] for row in found]
        return kept[0] if isinstance(inputs, str) else kept
