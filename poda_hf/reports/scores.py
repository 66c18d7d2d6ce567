"""Scores on standard output."""

import json
from collections.abc import Mapping
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text


def print_scores(scores: Mapping[str, Any], *, as_json: bool) -> None:
    """Prints what `poda_hf.scoring.score` returns."""
    if as_json:
        print(json.dumps(scores, ensure_ascii=False))
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.add_column("type", overflow="fold")
    for heading in ("precision", "recall", "F1", "support"):
        table.add_column(heading, justify="right", no_wrap=True)
    for label, figures in scores["per_type"].items():
        # A label is the user's text: neither markup nor terminal codes.
        table.add_row(Text(label if label.isprintable() else repr(label)), *_cells(figures))
    table.add_section()
    if "nested" in scores:
        table.add_row("inner entities", *_cells(scores["nested"]))
    table.add_row("macro", "", "", f"{scores['macro_f1']:.3f}", "")
    table.add_row("micro", *_cells(scores), style="bold")
    Console().print(table)
    if "calibration_error" in scores:
        print(f"calibration error {scores['calibration_error']:.3f}")


def _cells(figures: Mapping[str, Any]) -> list[str]:
    return [*(f"{figures[name]:.3f}" for name in ("precision", "recall", "f1")), str(figures["support"])]
