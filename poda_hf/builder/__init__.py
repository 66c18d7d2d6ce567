"""Few-shot benchmark datasets: a `datasets` builder, and a parquet folder for stock `load_dataset`."""

from poda_hf.builder.folder import build
from poda_hf.builder.inputs import Inputs
from poda_hf.builder.poda_ner import PodaNer
from poda_hf.builder.splits import PairOptions

__all__ = ["Inputs", "PairOptions", "PodaNer", "build"]
