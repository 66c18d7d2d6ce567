"""The evaluation report: one HTML page that needs no other file and no network."""

from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from poda_hf import __version__
from poda_hf.reports import markup
from poda_hf.reports.breakdowns import LONGEST, confusion, figures_by, length_in_words, threshold_curve
from poda_hf.reports.intervals import RESAMPLES, bootstrap
from poda_hf.reports.outcomes import MISTAKES, Grouping, Outcome, outcomes_of
from poda_hf.scoring import CALIBRATION_BINS, above, as_io, calibration_bins, grade, pieces_of, score
from poda_hf.spans import Entity, Record

_FOLDER = Path(__file__).parent
_CONTEXT = 80  # Characters on each side of an error, so that a long document is not repeated for each.


def render_report(
    gold: Sequence[Record],
    candidates: Sequence[Sequence[Entity]],
    *,
    title: str,
    threshold: float | None = None,
    io: bool = False,
) -> str:
    """The threshold curve is drawn from all the `candidates`, and the rest from those that reach `threshold`."""
    texts = [record["text"] for record in gold]
    references = [record["entities"] for record in gold]
    predictions = candidates if threshold is None else [above(threshold, row) for row in candidates]
    if io:
        references, predictions = as_io(references, texts), as_io(predictions, texts)
        candidates = predictions
    scores = score(predictions, references)
    outcomes = outcomes_of(predictions, references)
    labels = list(scores["per_type"])
    languages = [str(record.get("language") or "") for record in gold]

    def table(group_of: Grouping) -> dict[Any, dict[str, Any]]:
        intervals = bootstrap(outcomes, len(gold), group_of)
        return {
            name: {**figures, "intervals": intervals[name]}
            for name, figures in figures_by(outcomes, group_of).items()
        }

    thresholds = [threshold or 0.0, *(step / 100 for step in range(101))]
    errors = [outcome for outcome in outcomes if outcome.kind != "correct"]
    script = (_FOLDER / "errors.js").read_text("utf-8")
    page = _template().render(
        title=title,
        version=__version__,
        records=len(gold),
        threshold=threshold,
        io=io,
        scores=scores,
        micro=table(lambda row, entity: "").get(""),
        types=table(lambda row, entity: entity["label"]),
        languages=table(lambda row, entity: languages[row]) if any(languages) else {},
        lengths=figures_by(outcomes, lambda row, entity: length_in_words(texts[row], entity)),
        confusion=confusion(outcomes),
        curve=threshold_curve(grade(candidates, references), scores["support"], thresholds),
        bins=calibration_bins(grade(predictions, references)),
        mistakes=dict.fromkeys(MISTAKES, 0) | Counter(error.kind for error in errors),
        errors=(_error(error, gold[error.row], languages[error.row], labels) for error in errors),
        style=Markup(
            "".join(path.read_text("utf-8") for path in (_FOLDER / "report.css", markup.STYLESHEET))
        ),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    return page.encode(errors="replace").decode()  # Half a surrogate pair cannot be written.


def _template() -> Any:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(LONGEST=LONGEST, RESAMPLES=RESAMPLES, BINS=CALIBRATION_BINS)
    return environment.get_template("report.html")


def _error(error: Outcome, record: Record, language: str, labels: Sequence[str]) -> dict[str, Any]:
    text = record["text"]
    start = max(min(entity["start"] for entity in error.entities) - _CONTEXT, 0)
    end = max(entity["end"] for entity in error.entities) + _CONTEXT
    if start > 0:  # Each end moves to a nearby space, if the script has spaces.
        start = max(start, text.find(" ", start, start + _CONTEXT // 4) + 1)
    if end < len(text) and (space := text.rfind(" ", end - _CONTEXT // 4, end)) > 0:
        end = space

    def line(entity: Entity) -> Markup:
        fragments = [[first - start, last - start] for first, last in pieces_of(entity)]
        shown = markup.marked(text[start:end], [{**entity, "fragments": fragments}], labels)
        return "…" * (start > 0) + shown + "…" * (end < len(text))

    sides = {"gold": error.gold, "model": error.predicted}
    return {
        "kind": error.kind,
        "number": error.row + 1,
        "id": record.get("id"),
        "language": language,
        "types": [labels.index(entity["label"]) for entity in error.entities],
        "score": error.predicted.get("score", "") if error.predicted else "",
        "lines": {side: line(entity) for side, entity in sides.items() if entity},
    }
