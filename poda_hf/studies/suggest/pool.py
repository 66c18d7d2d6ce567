"""The sentences to choose from."""

import heapq
import logging
from collections.abc import Iterable, Iterator

from poda_hf.errors import PodaError
from poda_hf.spans import Record
from poda_hf.studies.likeness import plain_words
from poda_hf.studies.provenance import digest
from poda_hf.windows import windows

logger = logging.getLogger(__name__)


def sentences(records: Iterable[Record]) -> Iterator[Record]:
    """Each with its record's number and its offset there, and with those fields that still hold for a part."""
    for number, record in enumerate(records, 1):
        fields = {name: value for name, value in record.items() if isinstance(value, str | int | float)}
        for window in windows(record["text"], lambda _: 1):
            place = {"source_record": number, "source_offset": window.start}
            yield fields | {"text": record["text"][window.start : window.end], **place}


def sample_pool(
    records: Iterable[Record], most: int, *, seed: int, labelled: Iterable[str] = ()
) -> list[Record]:
    """The distinct, unlabelled sentences with the lowest hashes: a fair sample, in one pass and flat memory."""

    def lot(text: str) -> int:
        return int(digest(seed, plain_words(text)), 16)

    done = set(map(lot, labelled))
    kept: dict[int, Record] = {}
    highest_first: list[int] = []
    seen = 0
    for sentence in sentences(records):
        number = lot(sentence["text"])
        seen += 1
        if number not in done and number not in kept and any(map(str.isalpha, sentence["text"])):
            kept[number] = sentence
            heapq.heappush(highest_first, -number)
            if len(kept) > most:
                del kept[-heapq.heappop(highest_first)]
    if not kept:
        raise PodaError("the raw text holds no sentence that is still to be labelled")
    logger.info("Choosing among %d of %d sentences", len(kept), seen)
    return [kept[number] for number in sorted(kept)]
