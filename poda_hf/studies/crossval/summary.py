"""A cross-validation's findings, for a terminal."""

from collections.abc import Mapping
from typing import Any

from poda_hf.reports.scores import print_scores


def print_findings(findings: Mapping[str, Any], most_disputes: int) -> None:
    print_scores(findings, as_json=False)
    print(f"\n{_f1(findings)}, over {findings['groups']} groups")
    print("By fold:", *(f"{fold['f1']:.3f}" for fold in findings["folds"]))
    if "curve" in findings:
        print("\nLearning curve")
        for point in findings["curve"]:
            print(f"{point['train']:7.0f} records  {_f1(point)}")
    if shown := findings["disputes"][:most_disputes]:
        print(f"\nLabels to check: the firmest {len(shown)} of {len(findings['disputes'])} disputes")
    for dispute in shown:
        sure = "" if dispute["score"] is None else f" ({dispute['score']:.2f})"
        sides = f"labelled {_named(dispute['gold'])}, but the model finds {_named(dispute['predicted'])}"
        print(_printable(f"record {dispute['record']}: {sides}{sure}"))
        print(_printable(f"    {dispute['context']}"))


def _f1(figures: Mapping[str, Any]) -> str:
    interval = figures["f1_interval"]
    spread = "95% interval {:.3f} to {:.3f}".format(*interval) if interval else "no interval"
    return f"F1 {figures['f1']:.3f}, {spread}"


def _named(entity: Mapping[str, Any] | None) -> str:
    return f"[{entity['text']} {entity['label']}]" if entity else "nothing"


def _printable(text: str) -> str:
    """A user's text must not steer the terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
