"""Several models that vote, as one extractor."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from poda_hf.extraction.base import Extractor, Progress
from poda_hf.extraction.tagger import TaggerExtractor, UnitScores
from poda_hf.models.config import MEMBERS_FOLDER, CommitteeConfig
from poda_hf.spans import Entity
from poda_hf.voting import Ballot, vote


class CommitteeExtractor(Extractor):
    """Its `model` and `tokenizer` are the first member's."""

    config: CommitteeConfig

    def __init__(self, members: Sequence[Extractor], config: CommitteeConfig) -> None:
        super().__init__(members[0].model, members[0].tokenizer, config)
        self.members = list(members)

    def count_tokens(self, word: str) -> int:
        return max(member.count_tokens(word) for member in self.members)

    def extract_windows(self, texts: Sequence[str], progress: Progress) -> list[list[Entity]]:
        def advance(done: float) -> None:
            progress(done / len(self.members))

        if self.config.voting == "soft" and (taggers := self._alike_taggers()):
            scores = zip(*(tagger.score_units(texts, advance) for tagger in taggers), strict=True)
            return taggers[0].decode(list(map(_averaged, scores)))
        flat = [member.config.overlap == "flat" for member in self.members]
        return [
            vote(list(map(Ballot, answers, flat)), voting=self.config.voting, overlap=self.config.overlap)
            for answers in zip(
                *(member.extract_windows(texts, advance) for member in self.members), strict=True
            )
        ]

    def write(self, folder: Path) -> None:
        for name, member in zip(self.config.members, self.members, strict=True):
            (place := folder / MEMBERS_FOLDER / name).mkdir(parents=True)
            member.write(place)
        self.config.save(folder)

    def _alike_taggers(self) -> list[TaggerExtractor]:
        """The members, if they all score the same classes of the same units."""
        taggers = [member for member in self.members if isinstance(member, TaggerExtractor)]
        shapes = {(*tagger.format.class_names, tagger.config.granularity) for tagger in taggers}
        return taggers if len(taggers) == len(self.members) and len(shapes) == 1 else []


def _averaged(scores: Sequence[UnitScores]) -> UnitScores:
    total = np.logaddexp.reduce([score.log_probabilities for score in scores])
    return UnitScores(scores[0].units, total - np.float32(np.log(len(scores))))
