"""Sentences a second of `poda_hf.pipeline` and its peers, on one checkpoint.

A PODA model's peers are CTranslate2 and stock `generate`, and a tagger's is the stock pipeline.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, pipeline
lazy from ctranslate2 import Translator
lazy from ctranslate2.converters import TransformersConverter

import poda_hf
from benchmarks.harness import isolated, print_table, sample
from poda_hf.models.config import PodaConfig, load_config
from poda_hf.scoring import score
from poda_hf.spans import Entity, Record
from poda_hf.targets.poda.reading import read_target

type Predict = Callable[[Sequence[str]], list[list[Entity]]]
type Generate = Callable[[list[list[int]], int], list[list[int]]]

_LONGEST_TARGET = 128
_LATENCY_SENTENCES = 15


def timed(predict: Predict, records: Sequence[Record]) -> dict[str, Any]:
    texts = [record["text"] for record in records]
    predict(texts[:4])
    latencies = [_seconds(partial(predict, [text])) for text in texts[:_LATENCY_SENTENCES]]
    start = time.perf_counter()
    predictions = predict(texts)
    rate = len(texts) / (time.perf_counter() - start)
    return {
        "sentences/s": round(rate, 1),
        "one sentence, ms": round(1000 * statistics.median(latencies)),
        "F1": round(100 * score(predictions, [record["entities"] for record in records])["f1"], 2),
    }


def _seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def ours(
    args: argparse.Namespace, records: Sequence[Record], precision: str, model: str | None = None
) -> dict[str, Any]:
    ner = poda_hf.pipeline(model or args.model, precision=precision, device=args.device)

    return {
        "decoder": f"poda_hf.pipeline, {model or precision}",
        **timed(lambda texts: list(map(_entities, ner(list(texts)))), records),
    }


def _entities(found: list[dict[str, Any]]) -> list[Entity]:
    return [{"start": one["start"], "end": one["end"], "label": one["entity_group"]} for one in found]


def stock_tagger(args: argparse.Namespace, records: Sequence[Record]) -> dict[str, Any]:
    ner = pipeline("token-classification", args.model, aggregation_strategy="simple", device=args.device)

    def predict(texts: Sequence[str], batch_size: int) -> list[list[Entity]]:
        order = sorted(range(len(texts)), key=lambda row: len(texts[row]))
        found = dict(zip(order, ner([texts[row] for row in order], batch_size=batch_size), strict=True))
        return [_entities(found[row]) for row in range(len(texts))]

    return at_best_batch_size("stock pipeline, sorted", predict, args, records)


def peer(
    name: str, generate: Generate, args: argparse.Namespace, records: Sequence[Record]
) -> dict[str, Any]:
    """A peer gets our source tokens, sorted by length."""
    tokenizer = AutoTokenizer.from_pretrained(args.model)
    config = load_config(args.model)
    assert isinstance(config, PodaConfig)
    form = config.format(tokenizer)

    def predict(texts: Sequence[str], batch_size: int) -> list[list[Entity]]:
        sentences = list(map(form.sentence, texts))
        sources = [list(form.source_tokens(sentence)) for sentence in sentences]
        order = sorted(range(len(texts)), key=lambda row: len(sources[row]))
        outputs = dict(zip(order, generate([sources[row] for row in order], batch_size), strict=True))
        return [
            read_target(tokenizer.decode(outputs[row], skip_special_tokens=True), sentence, form).entities
            for row, sentence in enumerate(sentences)
        ]

    return at_best_batch_size(name, predict, args, records)


def at_best_batch_size(
    name: str, predict: Callable[..., list[list[Entity]]], args: argparse.Namespace, records: Sequence[Record]
) -> dict[str, Any]:
    # Neighbours in length, as the whole run's batches are: a random trial would favour small batches.
    by_length = sorted((record["text"] for record in records), key=len)
    trial = by_length[max(len(by_length) - max(args.batch_sizes), 0) // 2 :][: max(args.batch_sizes)]
    predict(trial[:4], 4)
    best = min(args.batch_sizes, key=lambda size: _seconds(partial(predict, trial, size)))
    return {"decoder": f"{name}, batch {best}", **timed(partial(predict, batch_size=best), records)}


def convert_for_ctranslate2(model: str, folder: str) -> dict[str, Any]:
    TransformersConverter(model).convert(folder, quantization="int8", force=True)
    return {}


def ctranslate2_int8(args: argparse.Namespace, records: Sequence[Record], folder: str) -> dict[str, Any]:
    tokenizer = AutoTokenizer.from_pretrained(args.model)
    translator = Translator(folder, args.device, compute_type="int8", intra_threads=torch.get_num_threads())

    def generate(sources: list[list[int]], batch_size: int) -> list[list[int]]:
        results = translator.translate_batch(
            list(map(tokenizer.convert_ids_to_tokens, sources)),
            max_batch_size=batch_size,
            beam_size=1,
            min_decoding_length=0,
            max_decoding_length=_LONGEST_TARGET,
        )
        return [tokenizer.convert_tokens_to_ids(result.hypotheses[0]) for result in results]

    return peer("CTranslate2 int8", generate, args, records)


def stock_bf16(args: argparse.Namespace, records: Sequence[Record]) -> dict[str, Any]:
    tokenizer = AutoTokenizer.from_pretrained(args.model)
    model = AutoModelForSeq2SeqLM.from_pretrained(args.model, dtype=torch.bfloat16).to(args.device)

    def generate(sources: list[list[int]], batch_size: int) -> list[list[int]]:
        outputs = []
        for first in range(0, len(sources), batch_size):
            batch = tokenizer.pad({"input_ids": sources[first : first + batch_size]}, return_tensors="pt")
            outputs += model.generate(**batch.to(args.device), max_new_tokens=_LONGEST_TARGET).tolist()
        return outputs

    return peer("stock generate, bf16", generate, args, records)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a trained model's folder")
    parser.add_argument("file", help="a labelled file")
    parser.add_argument("--sentences", type=int, default=1000)
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--precisions", nargs="+", default=["auto", "fp32"])
    parser.add_argument(
        "--peers", nargs="*", default=["ctranslate2", "stock"], choices=["ctranslate2", "stock"]
    )
    parser.add_argument("--batch_sizes", nargs="+", type=int, default=[16, 32, 64, 128])
    parser.add_argument("--beside", nargs="+", default=[], help="other models to time, such as a student")
    args = parser.parse_args()

    records = sample(args.file, args.sentences)
    rows = [isolated(ours, args, records, precision) for precision in args.precisions]
    rows += [isolated(ours, args, records, "auto", model) for model in args.beside]
    method = load_config(args.model).method
    if "ctranslate2" in args.peers and method == "poda":
        with tempfile.TemporaryDirectory() as folder:
            isolated(convert_for_ctranslate2, args.model, folder)
            rows.append(isolated(ctranslate2_int8, args, records, folder))
    if "stock" in args.peers and (stock := {"poda": stock_bf16, "tagger": stock_tagger}.get(method)):
        rows.append(isolated(stock, args, records))
    print_table(
        [row | {"first row's lead": f"{rows[0]['sentences/s'] / row['sentences/s']:.2f}x"} for row in rows]
    )


if __name__ == "__main__":
    main()
