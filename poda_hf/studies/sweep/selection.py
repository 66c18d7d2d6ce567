"""The part of a sweep that one process is to do."""

from collections.abc import Mapping, Sequence

from poda_hf.errors import PodaError
from poda_hf.studies.sweep.recipe import Run


def select(runs: Sequence[Run], wanted: Mapping[str, Sequence[str]], shard: tuple[int, int]) -> list[Run]:
    """`wanted` holds the values to keep of each axis. A shard's runs do not depend on what is finished."""
    places = list(map(_place, runs))
    for axis, values in wanted.items():
        known = dict.fromkeys(place[axis] for place in places)
        if unknown := [value for value in values if value not in known]:
            raise PodaError(f"the recipe's {axis} are {list(known)}, and {unknown[0]!r} is none of them")
    distinct: dict[str, Run] = {}
    for run, place in zip(runs, places, strict=True):
        if all(place[axis] in values for axis, values in wanted.items()):
            distinct.setdefault(run.key, run)
    if not distinct:
        raise PodaError("the recipe has no run with all of these values")
    number, shards = shard
    return list(distinct.values())[number - 1 :: shards]


def _place(run: Run) -> dict[str, str]:
    return {"corpora": run.config.corpus, "k": run.k, "splits": str(run.config.sample), "methods": run.method}
