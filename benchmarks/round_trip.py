"""The share of gold spans that survive being written as a template-free target and aligned again."""

import argparse
from pathlib import Path

from benchmarks.harness import print_table
from poda_hf.models.backbones import load_tokenizer
from poda_hf.readers import read_records
from poda_hf.scoring import score
from poda_hf.spans import Entity, Record, labels_of
from poda_hf.targets.template_free import Alignment, TemplateFreeFormat, frequent_label_words
from poda_hf.targets.wording import word_labels
from poda_hf.words import granularity_of


def recovered(form: TemplateFreeFormat, record: Record) -> list[Entity]:
    alignment = Alignment(form, record["text"])
    for token in form.source_and_target(record)[1]:
        if token not in alignment.allowed:
            return []
        alignment.advance(token)
    return alignment.entities()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="labelled files")
    parser.add_argument("--tokenizer", default="FacebookAI/xlm-roberta-base")
    args = parser.parse_args()

    tokenizer, rows = load_tokenizer(args.tokenizer), []
    for path in args.files:
        records = list(read_records(path))
        names = word_labels(labels_of(records))
        row = {"file": path.name, "spans": sum(len(record["entities"]) for record in records)}
        for column, alignment, words in (
            ("default", "exact", {"": names}),
            ("paper's rule", "paper", {"": names}),
            ("paper's rule and words", "paper", frequent_label_words(records, names)),
        ):
            form = TemplateFreeFormat(
                words, alignment=alignment, granularity=granularity_of(records), tokenizer=tokenizer
            )
            scores = score(
                [recovered(form, record) for record in records], [record["entities"] for record in records]
            )
            row[column] = f"{scores['recall']:.2%}"
        rows.append(row)
    print_table(rows)


if __name__ == "__main__":
    main()
