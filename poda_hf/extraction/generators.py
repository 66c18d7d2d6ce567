"""The three generative methods as extractors."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from poda_hf.decoding import make_decoder
from poda_hf.extraction.base import Extractor, Progress
from poda_hf.models.config import PodaConfig, TemplateFreeConfig
from poda_hf.spans import Entity
from poda_hf.targets.poda.grammar import Parse
from poda_hf.targets.poda.orders import Order, choose_orders
from poda_hf.targets.poda.reading import read_target
from poda_hf.targets.pointer import PointedSentence, PointerParse
from poda_hf.targets.template_free import Alignment
from poda_hf.voting import Ballot, vote


class _Generator(Extractor):
    def __init__(
        self, model: Any, tokenizer: Any, config: PodaConfig | TemplateFreeConfig, *, precision: str
    ) -> None:
        super().__init__(model, tokenizer, config)
        self.format: Any = config.format(tokenizer)
        self._precision = precision

    def count_tokens(self, word: str) -> int:
        return self.format.vocabulary.count(word)

    @cached_property
    def _decoder(self) -> Any:
        return make_decoder(self.model, self._precision)

    def _decode(self, targets: Sequence[Any], progress: Progress) -> list[list[Entity]]:
        self._decoder.decode(targets, progress)
        return [target.entities() for target in targets]


class PodaExtractor(_Generator):
    config: PodaConfig

    def extract_windows(self, texts: Sequence[str], progress: Progress) -> list[list[Entity]]:
        orders = [None, *choose_orders(list(self.config.labels), self.config.vote_orders, seed=0)]
        results = [self._under(order, texts, lambda done: progress(done / len(orders))) for order in orders]
        if len(orders) == 1:
            return results[0]
        return [
            vote(list(map(Ballot, answers)), voting="hard", overlap=self.config.overlap)
            for answers in zip(*results, strict=True)
        ]

    def _under(self, order: Order, texts: Sequence[str], progress: Progress) -> list[list[Entity]]:
        form, config = self.format, self.config
        sentences = list(map(form.sentence, texts))
        if config.constrained:
            rules = {"granularity": config.granularity, "overlap": config.overlap}
            return self._decode(
                [Parse(form, sentence, order=order, **rules) for sentence in sentences], progress
            )
        outputs = self._free_decoder.generate([form.source_tokens(s, order) for s in sentences], progress)
        # Free generation ties no token to an entity, so there is nothing to score one by.
        return [
            [{**entity, "score": 1.0} for entity in read_target(generated, sentence, form).entities]
            for generated, sentence in zip(
                self.tokenizer.batch_decode(outputs, skip_special_tokens=True), sentences, strict=True
            )
        ]

    @cached_property
    def _free_decoder(self) -> Any:
        return make_decoder(self.model, self._precision, free=True)


class PointerExtractor(PodaExtractor):
    def _under(self, order: Order, texts: Sequence[str], progress: Progress) -> list[list[Entity]]:
        sentences = (PointedSentence(self.format, text, self.config.granularity, order) for text in texts)
        return self._decode([PointerParse(sentence, self.config.overlap) for sentence in sentences], progress)


class TemplateFreeExtractor(_Generator):
    def extract_windows(self, texts: Sequence[str], progress: Progress) -> list[list[Entity]]:
        return self._decode([Alignment(self.format, text) for text in texts], progress)
