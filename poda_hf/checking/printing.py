"""A check's report, for a person to read."""

from collections.abc import Iterator, Mapping
from typing import Any

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table

from poda_hf.checking.findings import quoted
from poda_hf.language import Language


def print_report(report: Mapping[str, Any]) -> None:
    console = Console(markup=False, emoji=False, highlight=False)  # Labels and mentions are the user's text.
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.add_column("type", overflow="fold")
    table.add_column("mentions", justify="right")
    table.add_column("distinct", justify="right")
    table.add_column("commonest", overflow="fold")
    for label, row in report["types"].items():
        name = label if label.isprintable() else repr(label)
        table.add_row(name, f"{row['count']:,}", f"{row['distinct']:,}", quoted(row["commonest"]))
    summary = Table.grid(padding=(0, 2))
    summary.add_column(style="bold")
    summary.add_column(overflow="fold")
    for line in _summary(report):
        summary.add_row(*line)
    console.print(summary, "", table, sep="\n")
    for finding in report["findings"]:
        console.print(f"\n{finding['message'].capitalize()}: {finding['count']:,}", style="bold")
        for example in finding["examples"]:
            console.print(Padding.indent(example, 4))
        console.print(Padding.indent(finding["advice"], 2))
    if not report["findings"]:
        console.print("\nFound nothing wrong.")


def _summary(report: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    nesting, tokenizer = report["nesting"], report["tokenizer"]
    yield "records", f"{report['records']:,}, of which {report['records_without_entities']:,} have no entity"
    yield "characters", f"{report['characters']:,}; the longest text has {report['longest_text']:,}"
    yield "language", f"taken to be {Language[report['language'].upper()].value}"
    yield "entities", f"{report['entities']:,}, of {len(report['types']):,} types"
    yield "nesting", f"{nesting['depth']} deep" if nesting["depth"] > 1 else "none"
    yield "duplicates", f"{report['duplicates']:,}"
    yield "conflicts", f"{report['conflicts']:,}"
    yield (
        "mislabeled-as-O",
        f"{report['mislabeled_as_o']['mean']:.3f} unlabelled occurrences for each mention",
    )
    if "error" in tokenizer:
        yield "tokenizer", f"{tokenizer['name']}: not available"
    else:
        shares = (
            f"{tokenizer['unknown_share']:.2%} of characters unknown, {tokenizer['split_share']:.2%} split"
        )
        yield "tokenizer", f"{tokenizer['name']}: {shares}, {tokenizer['tokens_per_word']:.2f} tokens a word"
