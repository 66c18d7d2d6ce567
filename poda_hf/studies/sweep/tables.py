"""Means and deviations over a sweep's splits, as Markdown and CSV."""

import csv
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev
from typing import TextIO

from poda_hf.studies.sweep.recipe import MEASURES, Recipe, Run
from poda_hf.studies.sweep.results import Row

_INNER = "F1 on inner entities"
_LANGUAGE = "F1 in "


@dataclass
class Cell:
    """A corpus, a method and a K. `run` is that of its first split."""

    run: Run
    figures: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    """Each measure in percent, once for every finished split."""

    def summary(self, measure: str) -> tuple[float | None, float | None, int]:
        """The mean, the sample standard deviation and the number of splits."""
        values = self.figures.get(measure, [])
        return fmean(values) if values else None, stdev(values) if len(values) > 1 else None, len(values)

    def text(self, measure: str) -> str:
        mean, deviation, splits = self.summary(measure)
        spread = "" if deviation is None else f" ± {deviation:.1f}"
        return f"{mean:.1f}{spread} ({splits})" if splits else ""


def gather(recipe: Recipe, row_of: Callable[[Run], Row | None]) -> dict[str, list[Cell]]:
    """Each corpus's cells, whether they were run or not."""
    corpora: dict[str, dict[tuple[str, str], Cell]] = defaultdict(dict)
    for run in recipe.runs:
        cell = corpora[run.config.corpus].setdefault((run.method, run.k), Cell(run))
        if row := row_of(run):
            scores = row["scores"]
            figures = {title: scores[name] for name, title in MEASURES.items()}
            figures |= {_INNER: scores["nested"]["f1"]} if "nested" in scores else {}
            figures |= {_LANGUAGE + name: f1 for name, f1 in scores.get("f1_per_language", {}).items()}
            for measure, value in figures.items():
                cell.figures[measure].append(100 * value)
    return {corpus: list(cells.values()) for corpus, cells in corpora.items()}


def markdown(recipe: Recipe, corpora: dict[str, list[Cell]]) -> str:
    evaluation = recipe.runs[0].evaluation
    sample = f"a sample of up to {evaluation.size:,} sentences of " if evaluation.size else ""
    parts = [f"Percent, on {sample}the {evaluation.split} set: mean ± standard deviation (splits)."]
    for corpus, cells in corpora.items():
        measured = _measured(cells)
        for measure in [*(MEASURES[name] for name in recipe.measures), *({_INNER} & set(measured))]:
            rows: dict[str, dict[str, str]] = defaultdict(dict)
            for cell in cells:
                rows[cell.run.method][cell.run.k] = cell.text(measure)
            for name, figures in recipe.published.get(corpus, {}).items() if measure == "F1" else ():
                rows[f"{name}, published"] = {k: f"{f1:g}" for k, f1 in figures.items()}
            shots = in_order_of_size(k for row in rows.values() for k in row)
            body = [[name, *(row.get(k, "") for k in shots)] for name, row in rows.items()]
            parts.append(_table(f"{corpus}: {measure}", ["method", *map(k_heading, shots)], body))
        if languages := [measure for measure in measured if measure.startswith(_LANGUAGE)]:
            head = ["language", *(f"{cell.run.method}, {k_heading(cell.run.k)}" for cell in cells)]
            body = [[one.removeprefix(_LANGUAGE), *(cell.text(one) for cell in cells)] for one in languages]
            parts.append(_table(f"{corpus}: F1 by language", head, body))
    return "\n\n".join(parts) + "\n"


def write_csv(corpora: dict[str, list[Cell]], stream: TextIO) -> None:
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(["corpus", "method", "k", "measure", "mean", "deviation", "splits"])
    for corpus, cells in corpora.items():
        for cell in cells:
            for measure in _measured(cells) or ["F1"]:
                *figures, splits = cell.summary(measure)
                numbers = ("" if figure is None else f"{figure:.2f}" for figure in figures)
                writer.writerow(
                    [corpus, _inert(cell.run.method), cell.run.k, _inert(measure), *numbers, splits]
                )


def in_order_of_size(shots: Iterable[str]) -> list[str]:
    return sorted(set(shots), key=lambda k: (not k.isdigit(), len(k), k))


def k_heading(k: str) -> str:
    return f"K={k}" if k.isdigit() else k


def _measured(cells: Sequence[Cell]) -> list[str]:
    return list(dict.fromkeys(measure for cell in cells for measure in cell.figures))


def _table(title: str, head: Sequence[str], body: Sequence[Sequence[str]]) -> str:
    rows = [[_escaped(text) for text in row] for row in (head, *body)]
    widths = [max(4, *map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    lines = (
        " | ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:], strict=True)])
        for row in rows
    )
    return f"### {_escaped(title)}\n\n" + "\n".join(f"| {line} |" for line in lines)


def _escaped(text: str) -> str:
    """An underscore inside a word is no markup."""
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", _one_line(text))


def _inert(text: str) -> str:
    """A spreadsheet takes what starts with one of these signs for a formula, and some part cells at `;`."""
    return re.sub(r"(^|;)(?=[ \"]*[=+\-@])", r"\1'", _one_line(text))


def _one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
