"""What `evaluate` and `score` share: the scores on standard output, and the report."""

import argparse
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from poda_hf.cli.options import protect_inputs
from poda_hf.errors import PodaError
from poda_hf.files import open_output
from poda_hf.reports.scores import print_scores
from poda_hf.scoring import above, score
from poda_hf.spans import Entity, Record
lazy from poda_hf.reports.page import render_report

logger = logging.getLogger(__name__)


def add_result_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")
    parser.add_argument("--io", action="store_true", help="merge neighbours of one type, as IO tags do")
    parser.add_argument("--report", metavar="OUT.html", help="also write a page of charts and errors")


@contextmanager
def open_report(path: str | None, *inputs: str) -> Iterator[TextIO | None]:
    """Open it before predicting, so that a bad path does not waste the wait."""
    if path is None:
        yield None
        return
    if path == "-":
        raise PodaError("the scores go to standard output; give --report a file's name")
    protect_inputs("--report", path, *inputs)
    with open_output(path) as page:
        yield page
    logger.info("Wrote the report to %s", path)


def show_results(
    args: argparse.Namespace,
    gold: Sequence[Record],
    candidates: Sequence[Sequence[Entity]],
    *,
    page: TextIO | None,
    names: tuple[str, str],
    threshold: float | None = None,
) -> None:
    """`names` are those of the predictions' source and of the gold file."""
    predicted = candidates if threshold is None else [above(threshold, row) for row in candidates]
    texts, references = ([record[key] for record in gold] for key in ("text", "entities"))
    print_scores(score(predicted, references, texts=texts, io=args.io), as_json=args.json)
    if page:
        title = " on ".join(map(short_name, names))
        page.write(render_report(gold, candidates, title=title, threshold=threshold, io=args.io))


def short_name(name: str) -> str:
    """Pages get passed around, so they leave out the folders above a file. A Hub id stays whole."""
    if name == "-":
        return "standard input"
    return Path(name).absolute().name if Path(name).exists() else name
