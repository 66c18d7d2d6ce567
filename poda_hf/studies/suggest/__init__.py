"""Choosing, from raw text, the sentences whose labels would teach a model most."""

import logging
from collections.abc import Sequence

from poda_hf.extraction.base import Extractor
from poda_hf.extraction.committee import CommitteeExtractor
from poda_hf.extraction.streaming import predict_records
from poda_hf.spans import Record
from poda_hf.studies.suggest.choice import choose
from poda_hf.studies.suggest.doubts import doubts

logger = logging.getLogger(__name__)


def suggest(
    extractor: Extractor, pool: Sequence[Record], count: int, labelled: Sequence[str] = ()
) -> list[Record]:
    """Up to `count` of the pool's sentences, the best first, with the model's entities and their `priority`."""
    members = extractor.members if isinstance(extractor, CommitteeExtractor) else [extractor]
    answers = [
        [record["entities"] for record in predict_records(member, pool, threshold=0, description="Weighing")]
        for member in members
    ]
    texts = [sentence["text"] for sentence in pool]
    chosen = choose(texts, list(map(doubts, zip(*answers, strict=True))), count, labelled)
    if len(chosen) < count:
        logger.warning("Only %d sentences repeat neither one another nor a labelled one", len(chosen))
    sentences = [pool[row] | {"priority": round(worth, 4)} for row, worth in chosen]
    return list(predict_records(extractor, sentences, show_progress=False))
