"""Config names: `<corpus>_k<K>[_s<N>]` or `<corpus>_full`, and either with `_pairs`."""

import re
from typing import NamedTuple, Self

from poda_hf.errors import PodaError

SHOTS = (5, 10, 20, 50)
SAMPLES = (1, 2, 3)

# The narrow alphabet lets a name go into paths, glob patterns and the card as it is.
_NAME = re.compile(
    r"(?P<corpus>[a-zA-Z0-9][\w-]*?)(?P<size>_full|_k(?P<k>\d+)(?:_s(?P<sample>\d+))?)?(?P<pairs>_pairs)?",
    re.ASCII,
)


class Config(NamedTuple):
    corpus: str
    k: int | None = None
    """None for the full training set."""
    sample: int = 1
    pairs: bool = False

    @property
    def name(self) -> str:
        size = "full" if self.k is None else f"k{self.k}" + (f"_s{self.sample}" if self.sample > 1 else "")
        return f"{self.corpus}_{size}" + ("_pairs" if self.pairs else "")

    @classmethod
    def parse(cls, name: str) -> Self:
        config, *others = cls.select(name)
        if others:
            raise PodaError(f"{name!r} names no size: write {config.name}, for example")
        return config

    @classmethod
    def select(cls, name: str) -> list[Self]:
        """The config of that name, or, given a corpus alone, all of its configs."""
        match = _NAME.fullmatch(name)
        if not match:
            raise PodaError(
                f"{name!r} is no config name: use ASCII letters, digits, _ and -, as in conll_k10"
            )
        corpus, pairs = match["corpus"], bool(match["pairs"])
        if not match["size"]:
            shots = [cls(corpus, k, sample, pairs) for k in SHOTS for sample in SAMPLES]
            return [*shots, cls(corpus, pairs=pairs)]
        config = cls(corpus, int(match["k"]) if match["k"] else None, int(match["sample"] or 1), pairs)
        if config.k not in (*SHOTS, None):
            raise PodaError(f"{name}: K must be one of {', '.join(map(str, SHOTS))}")
        if config.sample not in SAMPLES:
            raise PodaError(f"{name}: each K has {len(SAMPLES)} samples, named with no suffix, _s2 and _s3")
        if config.name != name:
            raise PodaError(f"{name} is spelt {config.name}")
        return [config]
