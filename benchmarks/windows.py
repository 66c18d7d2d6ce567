"""The gold entities that a window's edge puts out of any model's reach. It needs a tokenizer, and no model."""

import argparse
from collections.abc import Sequence
from functools import cache
from statistics import median
from typing import Any

from tokenizers import Tokenizer

from benchmarks.harness import print_table
from benchmarks.raw_text import detokenised, documents
from poda_hf.readers import read_records
from poda_hf.spans import Record
from poda_hf.windows import CountTokens, windows


def losses(records: Sequence[Record], count_tokens: CountTokens) -> dict[str, Any]:
    lengths, split, found = [], 0, 0
    for record in records:
        parts = list(windows(record["text"], count_tokens))
        split += len(parts) > 1
        for window in parts:
            lengths.append(len(record["text"][window.start : window.end].split()))
            owned = filter(window.owns, record["entities"])
            found += sum(window.start <= entity["start"] and entity["end"] <= window.end for entity in owned)
    entities = sum(len(record["entities"]) for record in records)
    return {
        "texts": len(records),
        "texts split": split,
        "windows": len(lengths),
        "median words": median(lengths),
        "entities": entities,
        "lost": entities - found,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", help="labelled files of sentences")
    parser.add_argument("--tokenizer", default="FacebookAI/roberta-base")
    parser.add_argument("--document_size", type=int, default=20, help="sentences in a document")
    args = parser.parse_args()

    tokenizer = Tokenizer.from_pretrained(args.tokenizer)
    count_tokens = cache(lambda word: len(tokenizer.encode(f" {word}", add_special_tokens=False)))
    rows = []
    for path in args.files:
        records = list(read_records(path))
        joined = documents(list(map(detokenised, records)), args.document_size)
        for form, texts in (("sentences", records), ("documents", joined)):
            rows.append({"file": path, "form": form, **losses(texts, count_tokens)})
    print_table(rows)


if __name__ == "__main__":
    main()
