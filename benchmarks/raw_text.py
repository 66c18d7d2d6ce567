"""A model's F1 on a tokenised file, on the same text as people type it, and on that joined into documents."""

import argparse
from collections.abc import Iterator, Sequence
from itertools import accumulate

import regex

from benchmarks.harness import print_table
from poda_hf.readers import read_records
from poda_hf.scoring import score
from poda_hf.spans import Entity, Record, shifted
lazy from poda_hf.extraction.loading import load_extractor
lazy from poda_hf.extraction.streaming import predict_records

_HUGS_THE_LEFT = regex.compile(r"[.,;:!?)\]}%]+|(?i:n['’]t|['’](?:s|d|m|re|ve|ll))")
_HUGS_THE_RIGHT = regex.compile(r"[(\[{$£€#]")
_FULL_STOP = regex.compile(r"[.!?。！？][\"')\]]*$")


def detokenised(record: Record) -> Record:
    """`" Okafor 's ( Leeds ) , "` becomes `"Okafor's (Leeds),"`. Only spaces go, so every entity stays."""
    text = record["text"]
    dropped = set(_needless_spaces(text))
    places = list(accumulate((offset not in dropped for offset in range(len(text))), initial=0))

    def moved(entity: Entity) -> Entity:
        result: Entity = {**entity, "start": places[entity["start"]], "end": places[entity["end"]]}
        if "fragments" in entity:
            result["fragments"] = [[places[start], places[end]] for start, end in entity["fragments"]]
        return result

    typed = "".join(character for offset, character in enumerate(text) if offset not in dropped)
    return {"text": typed, "entities": list(map(moved, record["entities"]))}


def _needless_spaces(text: str) -> Iterator[int]:
    open_quotes: set[str] = set()
    previous = ""
    for match in regex.finditer(r"\S+", text):
        token = match[0]
        left, right = bool(_HUGS_THE_LEFT.fullmatch(token)), bool(_HUGS_THE_RIGHT.fullmatch(token))
        if token in ('"', "'"):
            # A quotation may have opened in an earlier sentence, and `Reuters '` opens none.
            left = token in open_quotes or match.end() == len(text) or (token, previous[-1:]) == ("'", "s")
            right = not left
            open_quotes = open_quotes - {token} if left else open_quotes | {token}
        if left and match.start():
            yield match.start() - 1
        if right:
            yield match.end()
        previous = token


def documents(records: Sequence[Record], size: int) -> list[Record]:
    """A space follows a full stop. A headline or a table's row, which has none, ends its line."""
    joined = []
    for first in range(0, len(records), size):
        text, entities = "", []
        for record in records[first : first + size]:
            entities += [shifted(entity, len(text)) for entity in record["entities"]]
            text += record["text"] + (" " if _FULL_STOP.search(record["text"]) else "\n")
        joined.append({"text": text, "entities": entities})
    return joined


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a trained model's folder")
    parser.add_argument("file", help="a labelled file of tokenised sentences, in their original order")
    parser.add_argument("--sentences", type=int, help="use only the first so many")
    parser.add_argument("--document_size", type=int, default=20, help="sentences in a document")
    parser.add_argument("--device")
    parser.add_argument("--precision", default="auto")
    args = parser.parse_args(argv)

    tokenised = list(read_records(args.file))[: args.sentences]
    typed = list(map(detokenised, tokenised))
    forms = {"tokenised": tokenised, "detokenised": typed, "documents": documents(typed, args.document_size)}
    extractor = load_extractor(args.model, device=args.device, precision=args.precision)
    rows = []
    for name, gold in forms.items():
        found = [record["entities"] for record in predict_records(extractor, gold, description=name)]
        scores = score(found, [record["entities"] for record in gold])
        figures = {key: f"{100 * scores[key]:.1f}" for key in ("precision", "recall", "f1")}
        rows.append({"form": name, "texts": len(gold), "entities": scores["support"], **figures})
    print_table(rows)


if __name__ == "__main__":
    main()
