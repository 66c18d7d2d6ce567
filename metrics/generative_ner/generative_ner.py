"""What `evaluate.load("metrics/generative_ner")` finds. The metric itself ships in the package."""

from poda_hf.metric.generative_ner import GenerativeNer

__all__ = ["GenerativeNer"]
