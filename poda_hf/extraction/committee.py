"""Several models that vote, as one extractor."""

from collections.abc import Sequence
from functools import reduce
from itertools import islice
from pathlib import Path

import numpy as np

from poda_hf.extraction.base import Extractor, Progress
from poda_hf.extraction.judge import Judge, Mention
from poda_hf.extraction.tagger import TaggerExtractor, UnitScores
from poda_hf.models.checkpoint import JUDGE_FOLDER
from poda_hf.models.config import MEMBERS_FOLDER, CommitteeConfig
from poda_hf.spans import Entity
from poda_hf.voting import Ballot, judged, vote


class CommitteeExtractor(Extractor):
    """Its `model` and `tokenizer` are the first member's."""

    config: CommitteeConfig

    def __init__(
        self, members: Sequence[Extractor], config: CommitteeConfig, judge: Judge | None = None
    ) -> None:
        super().__init__(members[0].model, members[0].tokenizer, config)
        self.members, self.judge = list(members), judge

    def count_tokens(self, word: str) -> int:
        return max(member.count_tokens(word) for member in self.members)

    def extract_windows(self, texts: Sequence[str], progress: Progress) -> list[list[Entity]]:
        def advance(done: float) -> None:
            progress(done / (len(self.members) + bool(self.judge)))

        if self.config.voting == "soft" and (taggers := self._alike_taggers()):
            scores = zip(*(tagger.score_units(texts, advance) for tagger in taggers), strict=True)
            elected = taggers[0].decode(list(map(_averaged, scores)))
            ballots = [[Ballot(entities)] * len(taggers) for entities in elected]
        else:
            flat = [member.config.overlap == "flat" for member in self.members]
            answers = zip(*(member.extract_windows(texts, advance) for member in self.members), strict=True)
            ballots = [list(map(Ballot, answer, flat)) for answer in answers]
            elected = [vote(cast, voting=self.config.voting, overlap=self.config.overlap) for cast in ballots]
        if self.judge:
            elected = self._judged(self.judge, texts, elected, ballots)
            advance(len(texts))
        return elected

    def write(self, folder: Path) -> None:
        for name, member in zip(self.config.members, self.members, strict=True):
            (place := folder / MEMBERS_FOLDER / name).mkdir(parents=True)
            member.write(place)
        if self.judge:
            self.judge.save(folder / JUDGE_FOLDER)
        self.config.save(folder)

    def _judged(
        self, judge: Judge, texts: Sequence[str], elected: list[list[Entity]], ballots: list[list[Ballot]]
    ) -> list[list[Entity]]:
        config = self.config
        rows = judge.probabilities(
            [
                Mention(text, entity["start"], entity["end"])
                for text, entities in zip(texts, elected, strict=True)
                for entity in entities
            ]
        )
        opinions = (dict(zip(sorted(config.labels), row, strict=True)) for row in rows)
        return [
            judged(
                entities,
                cast,
                list(islice(opinions, len(entities))),
                weight=config.judge_weight,
                overlap=config.overlap,
            )
            for entities, cast in zip(elected, ballots, strict=True)
        ]

    def _alike_taggers(self) -> list[TaggerExtractor]:
        """The members, if they all score the same classes of the same units."""
        taggers = [member for member in self.members if isinstance(member, TaggerExtractor)]
        shapes = {(*tagger.format.class_names, tagger.config.granularity) for tagger in taggers}
        return taggers if len(taggers) == len(self.members) and len(shapes) == 1 else []


def _averaged(scores: Sequence[UnitScores]) -> UnitScores:
    total = reduce(np.logaddexp, (score.log_probabilities for score in scores))
    return UnitScores(scores[0].units, total - np.float32(np.log(len(scores))))
