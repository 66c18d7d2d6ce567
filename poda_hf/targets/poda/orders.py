"""The orders of types that instructions ask for."""

import math
import random
from collections.abc import Sequence
from itertools import permutations
from typing import TypeAlias

from poda_hf.errors import PodaError

Order: TypeAlias = tuple[str, ...] | None
"""A permutation of the labels, or None for left to right."""

_MOST_TYPES_PERMUTED = 4
_SAMPLED_ORDERS = 20


def choose_orders(labels: Sequence[str], count: int | None, seed: int) -> list[Order]:
    """`count` distinct permutations, or as many as exist. By default all for up to 4 types, and 20 beyond."""
    possible = math.factorial(len(labels))
    if count is None:
        count = possible if len(labels) <= _MOST_TYPES_PERMUTED else _SAMPLED_ORDERS
    if count < 0:
        raise PodaError(f"num_orders is {count}; it must be 0 or more")
    if count >= possible:
        return list(permutations(labels))
    rng = random.Random(seed)
    orders: dict[Order, None] = {}
    while len(orders) < count:
        orders[tuple(rng.sample(labels, len(labels)))] = None
    return list(orders)
