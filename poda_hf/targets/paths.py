"""A target that is being written, token by token, under a grammar."""

import math
from collections.abc import Callable, Iterable
from typing import TypeAlias

from poda_hf.targets.vocabulary import Tokens

Path: TypeAlias = tuple[Tokens, Callable[[], Iterable["Path"]]]
"""Tokens still to be written, and the function that gives the paths after them."""


class PathTarget:
    """Follows every reading of the tokens so far at once."""

    def __init__(self, source: Tokens, paths: Iterable[Path]) -> None:
        self.source = source
        self._log_probabilities: list[float] = []
        self._paths: dict[int, list[Path]] = {}
        self._follow(paths)

    @property
    def allowed(self) -> list[int]:
        """The tokens that may come next. There are none once the target is complete."""
        return list(self._paths)

    @property
    def written(self) -> int:
        return len(self._log_probabilities)

    def advance(self, token: int, log_probability: float = 0.0) -> None:
        self._log_probabilities.append(log_probability)
        paths, self._paths = self._paths[token], {}
        self._follow((tokens[1:], then) for tokens, then in paths)

    def probability(self, since: int, until: int) -> float:
        return math.exp(sum(self._log_probabilities[since:until]))

    def _follow(self, paths: Iterable[Path]) -> None:
        for tokens, then in paths:
            if tokens:
                self._paths.setdefault(tokens[0], []).append((tokens, then))
            else:
                self._follow(then())
