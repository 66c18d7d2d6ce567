"""`poda_hf.pipeline`: a trained model as a transformers pipeline."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from transformers import Pipeline

from poda_hf.cards.examples import predict_examples
from poda_hf.cards.model_card import save_card
from poda_hf.cards.readme import widget_sentences
from poda_hf.errors import PodaError
from poda_hf.extraction.base import WINDOWS_AT_ONCE, Extractor
from poda_hf.extraction.loading import open_model
from poda_hf.models.checkpoint import replacing_model
from poda_hf.models.config import load_config
from poda_hf.models.facts import RunFacts

# The stock upload is public, and has neither the handler nor the card for the repo.
_NO_PUSH = "a pipeline does not upload; save it with save_pretrained, then run `poda push FOLDER REPO`"


class NerPipeline(Pipeline):
    """Answers as the stock token-classification pipeline does with an aggregation strategy."""

    def __init__(self, extractor: Extractor, *, facts: RunFacts | None = None, **parameters: Any) -> None:
        self.extractor, self.facts = extractor, facts or RunFacts()
        model = extractor.model
        super().__init__(
            model, extractor.tokenizer, task="token-classification", device=model.device, **parameters
        )

    def __call__(self, inputs: str | Iterable[str], **parameters: Any) -> Any:
        """A text gives its entities, a list of texts a list, and any other iterable a stream."""
        for chosen_by_the_decoder in ("batch_size", "num_workers"):
            parameters.pop(chosen_by_the_decoder, None)
        forward_parameters = {**self._forward_params, **self._sanitize_parameters(**parameters)[1]}
        if isinstance(inputs, str):
            return next(self._stream([inputs], forward_parameters))
        if isinstance(inputs, bytes | dict) or not (
            hasattr(inputs, "__iter__") or hasattr(inputs, "__getitem__")
        ):
            raise PodaError(f"the pipeline takes a text or several, not {type(inputs).__name__}")
        results = self._stream(inputs, forward_parameters)
        return list(results) if isinstance(inputs, list | tuple) else results

    def save_pretrained(self, save_directory: str | Path, *, push_to_hub: bool = False, **_: Any) -> None:
        if push_to_hub:
            raise PodaError(_NO_PUSH)
        examples = predict_examples(self.extractor, widget_sentences(Path(save_directory)))
        with replacing_model(save_directory) as folder:
            self.extractor.write(folder)
            self.facts.save(folder)
        save_card(save_directory, examples)

    def push_to_hub(self, *_: Any, **__: Any) -> None:
        raise PodaError(_NO_PUSH)

    def _stream(
        self, texts: Iterable[str], forward_parameters: dict[str, Any]
    ) -> Iterator[list[dict[str, Any]]]:
        # The stock loop pads fixed batches; the decoder does better when it sees many texts at once.
        remaining = iter(texts)
        while batch := list(islice(remaining, WINDOWS_AT_ONCE)):
            yield from self.postprocess(self._forward(self.preprocess(batch), **forward_parameters))

    def _sanitize_parameters(self, *, threshold: float | None = None) -> tuple[dict, dict, dict]:
        return {}, {} if threshold is None else {"threshold": threshold}, {}

    def preprocess(self, texts: list[str]) -> dict[str, Any]:
        for text in texts:
            if not isinstance(text, str):
                raise PodaError(f"the pipeline takes texts, and was given {type(text).__name__}")
        return {"texts": texts}

    def _forward(self, inputs: dict[str, Any], threshold: float | None = None) -> dict[str, Any]:
        return {**inputs, "entities": self.extractor.extract(inputs["texts"], threshold=threshold)}

    def postprocess(self, outputs: dict[str, Any]) -> list[list[dict[str, Any]]]:
        return [
            [
                {
                    "entity_group": entity["label"],
                    "score": entity["score"],
                    "word": text[entity["start"] : entity["end"]],
                    "start": entity["start"],
                    "end": entity["end"],
                }
                for entity in entities
            ]
            for text, entities in zip(outputs["texts"], outputs["entities"], strict=True)
        ]


def pipeline(model: str | Path, *, threshold: float | None = None, **options: Any) -> NerPipeline:
    """Opens a folder or a Hub id. The options are those of `open_model`."""
    options.pop("batch_size", None)
    extractor, folder = open_model(model, **options)
    facts = RunFacts.load(folder)
    if extractor.config != load_config(folder):  # The scores were measured under other settings.
        facts = replace(facts, scores=None)
    return NerPipeline(extractor, facts=facts, threshold=threshold)
