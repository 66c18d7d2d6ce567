"""A PODA generator as an extractor."""

from collections.abc import Callable, Sequence
from typing import Any

from poda_hf.decoding import make_decoder
from poda_hf.decoding.reference import ReferenceDecoder
from poda_hf.extraction.base import Extractor
from poda_hf.models.config import PodaConfig
from poda_hf.spans import Entity
from poda_hf.targets.poda.grammar import Parse
from poda_hf.targets.poda.reading import read_target


class PodaExtractor(Extractor):
    def __init__(self, model: Any, tokenizer: Any, config: PodaConfig, *, precision: str) -> None:
        super().__init__(model.eval(), tokenizer, config)
        self.format = config.poda_format(tokenizer)
        self.decoder = make_decoder(model, precision) if config.constrained else ReferenceDecoder(model)

    def count_tokens(self, word: str) -> int:
        return len(self.format.vocabulary.tokens(word))

    def extract_windows(self, texts: Sequence[str], progress: Callable[[int], object]) -> list[list[Entity]]:
        form, config = self.format, self.config
        sentences = list(map(form.sentence, texts))
        if config.constrained:
            parses = [
                Parse(form, sentence, granularity=config.granularity, overlap=config.overlap)
                for sentence in sentences
            ]
            self.decoder.decode(parses, progress)
            return [parse.entities() for parse in parses]
        outputs = ReferenceDecoder(self.model).generate(list(map(form.source_tokens, sentences)), progress)
        # Free generation ties no token to an entity, so there is nothing to score one by.
        return [
            [{**entity, "score": 1.0} for entity in read_target(generated, sentence, form).entities]
            for generated, sentence in zip(
                self.tokenizer.batch_decode(outputs, skip_special_tokens=True), sentences, strict=True
            )
        ]
