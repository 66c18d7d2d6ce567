"""A sweep's F1 as figures: against K, and against the setting that its recipe names."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from poda_hf.files import open_output
from poda_hf.studies.sweep.tables import Cell, in_order_of_size, k_heading

# A `$` in a name is no formula, and the same results give the same bytes.
_STYLE: Any = {"text.parse_math": False, "svg.hashsalt": "poda"}
_SPACING = 0.03  # Between lines, so that their bars do not hide one another.


def save_plots(corpora: Mapping[str, Sequence[Cell]], against: str | None, folder: Path) -> None:
    with matplotlib.rc_context(_STYLE):
        for name, figure in figures(corpora, against):
            with open_output(folder / f"{name}.svg") as stream:
                figure.savefig(stream, format="svg", metadata={"Date": None})


def figures(corpora: Mapping[str, Sequence[Cell]], against: str | None) -> Iterator[tuple[str, Figure]]:
    for corpus, cells in corpora.items():
        by_method: dict[str, dict[str, Cell]] = defaultdict(dict)
        by_k: dict[str, dict[str, Cell]] = defaultdict(dict)
        for cell in (cell for cell in cells if cell.figures):
            by_method[cell.run.method][cell.run.k] = cell
            if isinstance(value := cell.run.settings.get(against or ""), int | float):
                by_k[k_heading(cell.run.k)].setdefault(f"{value:g}", cell)
        if by_method:
            shots = in_order_of_size(k for line in by_method.values() for k in line)
            yield corpus, _figure(corpus, "K, labelled mentions a type", shots, by_method)
        if lines := {k: line for k, line in by_k.items() if len(line) > 1}:
            values = sorted({value for line in lines.values() for value in line}, key=float)
            yield f"{corpus}-{against}", _figure(corpus, str(against), values, lines)


def _figure(title: str, axis: str, ticks: Sequence[str], lines: Mapping[str, Mapping[str, Cell]]) -> Figure:
    figure = Figure(figsize=(7.5, 4), layout="constrained")
    axes = figure.add_subplot(title=title, xlabel=axis, ylabel="F1 (mean and deviation over splits)")
    handles: list[Any] = []
    for index, (line, marker) in enumerate(zip(lines.values(), cycle("osD^vP"), strict=False)):
        shift = _SPACING * (index - (len(lines) - 1) / 2)
        points = {x + shift: line[tick].summary("F1") for x, tick in enumerate(ticks) if tick in line}
        means, deviations, _ = zip(*points.values(), strict=True)
        bars = [float("nan") if deviation is None else deviation for deviation in deviations]
        handles.append(axes.errorbar(list(points), means, bars, marker=marker, capsize=3))
    axes.set_xticks(range(len(ticks)), ticks)
    axes.set_xlim(-0.4, len(ticks) - 0.6)
    axes.grid(axis="y", alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(handles, list(lines), loc="outside right upper", frameon=False)
    return figure
