"""What the commands that run a model share."""

import argparse
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

lazy import torch.distributed

from poda_hf.cli.options import add_input_options
from poda_hf.errors import PodaError
from poda_hf.spans import Record
from poda_hf.voting import VOTINGS
lazy from poda_hf.extraction.base import Extractor
lazy from poda_hf.extraction.loading import load_extractor
lazy from poda_hf.extraction.streaming import predict_records
lazy from poda_hf.models.hardware import use_all_cores


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a trained model's folder or Hub id")
    parser.add_argument(
        "--threshold", type=_threshold, help="the least score to keep, from 0 to 1 (default: the model's own)"
    )
    parser.add_argument("--precision", default="auto", help="fp32, bf16 or int8 (default: the fastest here)")
    parser.add_argument("--device", help="such as cpu or cuda:0 (default: a CUDA device if there is one)")
    parser.add_argument(
        "--vote_orders", type=int, metavar="N", help="poda, pointer: also predict under N orders, and vote"
    )
    parser.add_argument("--voting", choices=VOTINGS, help="committee: how to vote (default: the model's own)")


def add_inference_options(parser: argparse.ArgumentParser, file_help: str) -> None:
    add_model_options(parser)
    parser.add_argument("file", metavar="FILE", help=f"{file_help}; - is standard input")
    add_input_options(parser)


def is_main_process() -> bool:
    return os.environ.get("RANK", "0") == "0"


def load_model(args: argparse.Namespace) -> Extractor:
    """Its `config.threshold` is that of --threshold, if given."""
    # oneDNN keeps a compiled kernel for each of 1,024 shapes, so memory would creep up over a long input.
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "64")

    use_all_cores()
    extractor = load_extractor(
        args.model,
        device=args.device,
        precision=args.precision,
        vote_orders=args.vote_orders,
        voting=args.voting,
    )
    if args.threshold is not None:
        extractor.config.threshold = args.threshold
    return extractor


@contextmanager
def sharing_work(args: argparse.Namespace) -> Iterator[None]:
    """Within this, the processes of `accelerate launch` share the work of `predict_records`."""
    launched = int(os.environ.get("WORLD_SIZE", 1)) > 1
    if launched and args.file == "-":
        raise PodaError("several processes cannot share standard input; name a file")
    launched = launched and not torch.distributed.is_initialized()
    if launched:
        torch.distributed.init_process_group("gloo")  # Only Python objects are exchanged, even on GPUs.
    try:
        yield
    finally:
        if launched:
            torch.distributed.destroy_process_group()


def predictions(args: argparse.Namespace, records: Iterable[Record]) -> Iterator[Record]:
    with sharing_work(args):
        yield from predict_records(load_model(args), records)


def _threshold(given: str) -> float:
    try:
        if 0 <= (threshold := float(given)) <= 1:
            return threshold
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{given!r} is not a number from 0 to 1")
