"""PODA's target: a list of mentions and types, in the order that the instruction asks for."""

from poda_hf.targets.poda.format import PodaFormat, expand_pairs
from poda_hf.targets.poda.reading import Reading, read_generated

__all__ = ["PodaFormat", "Reading", "expand_pairs", "read_generated"]
