"""A progress bar over texts, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm.auto import tqdm


@contextmanager
def progress_bar(
    description: str, total: int | None = None, *, disable: bool = False
) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes texts done. Those come in fractions, as a text may be many windows."""
    done = 0.0
    with tqdm(desc=description, total=total, unit=" texts", disable=disable, mininterval=0.5) as bar:

        def advance(texts: float) -> None:
            nonlocal done
            done += texts
            bar.update(round(done) - bar.n)

        yield advance
