"""What is in a set of labelled records, and what is wrong with it."""

from collections.abc import Sequence
from typing import Any

from poda_hf.checking.contents import describe, findings_in_contents
from poda_hf.checking.coverage import check_coverage
from poda_hf.checking.duplicates import check_duplicates
from poda_hf.checking.omissions import check_omissions
from poda_hf.spans import Record

__all__ = ["check_records"]


def check_records(records: Sequence[Record], backbone: str) -> dict[str, Any]:
    """What `poda check --json` prints. `backbone` is the folder or Hub id whose tokenizer is tried."""
    report = describe(records)
    findings = list(findings_in_contents(records, report))
    for figures, found in (
        check_duplicates(records),
        check_omissions(records),
        check_coverage(records, backbone),
    ):
        report |= figures
        findings += found
    return report | {"findings": [finding for finding in findings if finding["count"]]}
