"""Predicting on any number of records, in flat memory, on any number of processes."""

from collections.abc import Iterable, Iterator, Sequence

import torch.distributed

from poda_hf.extraction.base import Extractor, batches
from poda_hf.extraction.progress import progress_bar
from poda_hf.spans import Entity, Record


def predict_records(
    extractor: Extractor,
    records: Iterable[Record],
    *,
    threshold: float | None = None,
    description: str = "Predicting",
    show_progress: bool = True,
) -> Iterator[Record]:
    """The records in their order, with predicted entities. Every process must read them all and gets them all."""
    shared = torch.distributed.is_available() and torch.distributed.is_initialized()
    rank, ranks = (torch.distributed.get_rank(), torch.distributed.get_world_size()) if shared else (0, 1)
    total = len(records) if isinstance(records, Sequence) else None
    with progress_bar(description, total, disable=rank > 0 or not show_progress) as advance:
        for batch in batches(records, lambda record: len(record["text"]), ranks):
            texts = [record["text"] for record in batch[rank::ranks]]
            own = extractor.extract(texts, threshold=threshold, progress=lambda done: advance(done * ranks))
            shares: list[list[list[Entity]]] = [own] * ranks
            if shared:
                torch.distributed.all_gather_object(shares, own)
            for row, record in enumerate(batch):
                yield {**record, "entities": shares[row % ranks][row // ranks]}
