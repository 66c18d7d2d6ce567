"""A token classifier as an extractor."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from poda_hf.decoding.batching import batches_by_length
from poda_hf.decoding.packed_model import packed_model
from poda_hf.decoding.viterbi import best_tags
from poda_hf.errors import PodaError
from poda_hf.extraction.base import Extractor, Progress
from poda_hf.models.config import TaggerConfig
from poda_hf.spans import Entity, Span
from poda_hf.tags import Scheme, tags_to_spans
from poda_hf.targets.tagging import TaggedText

_BATCH_TOKENS = {"cpu": 1024, "cuda": 16384}
_SEQUENCES_AT_ONCE = 128


class UnitScores(NamedTuple):
    units: list[Span]
    log_probabilities: NDArray[np.float32]  # [units, layers, classes]


class TaggerExtractor(Extractor):
    config: TaggerConfig

    def __init__(self, model: Any, tokenizer: Any, config: TaggerConfig, *, precision: str) -> None:
        super().__init__(model, tokenizer, config)
        self.format = config.format(tokenizer)
        self._packed = packed_model(model, precision)

    def count_tokens(self, word: str) -> int:
        return self.format.count(word)

    def extract_windows(self, texts: Sequence[str], progress: Progress) -> list[list[Entity]]:
        return self.decode(self.score_units(texts, progress))

    @torch.inference_mode()
    def score_units(self, texts: Sequence[str], progress: Progress) -> list[UnitScores]:
        """Units are the text's and not the tokenizer's, so the scores of different backbones can be averaged."""
        tagged = self.format.tokenize(texts)
        device = self.model.device
        scores: dict[int, UnitScores] = {}
        for rows, input_ids, mask in batches_by_length(
            [text.input_ids for text in tagged],
            most_tokens=_BATCH_TOKENS.get(device.type, _BATCH_TOKENS["cpu"]),
            pad_token=self.tokenizer.pad_token_id,
            device=device,
        ):
            logits = self._packed(input_ids=input_ids, attention_mask=mask).logits
            if logits.isnan().any():
                raise PodaError("the model's output is NaN: its weights are damaged")
            by_token = logits.unflatten(2, (self.config.layers, -1)).log_softmax(3).cpu().numpy()
            for row, tokens in zip(rows, by_token, strict=True):
                scores[row] = UnitScores(tagged[row].units, self._pooled(tagged[row], tokens))
            progress(len(rows))
        return [scores[row] for row in range(len(texts))]

    def decode(self, scores: Sequence[UnitScores]) -> list[list[Entity]]:
        found: list[list[Entity]] = [[] for _ in scores]
        layers, classes = self.config.layers, len(self.format.tags)
        by_length = sorted(range(len(scores)), key=lambda row: -len(scores[row].units))
        for first in range(0, len(scores), _SEQUENCES_AT_ONCE):
            rows = by_length[first : first + _SEQUENCES_AT_ONCE]
            padded = np.zeros((len(rows), layers, len(scores[rows[0]].units), classes), np.float32)
            for place, row in enumerate(rows):
                padded[place, :, : len(scores[row].units)] = scores[row].log_probabilities.swapaxes(0, 1)
            tags = best_tags(padded.reshape(-1, *padded.shape[2:])).reshape(padded.shape[:3])
            chosen = np.take_along_axis(padded, tags[..., None], 3)[..., 0]
            for place, row in enumerate(rows):
                found[row] = self._entities(scores[row].units, tags[place].tolist(), chosen[place])
        return found

    def _pooled(self, text: TaggedText, tokens: NDArray[np.float32]) -> NDArray[np.float32]:
        """A unit's first piece says whether an entity begins, and all its pieces have a say in the type."""
        units = tokens[[pieces[0] for pieces in text.pieces]]
        if not self.config.all_pieces:
            return units
        types = tokens.copy()
        types[..., 1::2] = types[..., 2::2] = np.logaddexp(tokens[..., 1::2], tokens[..., 2::2])
        for unit, pieces in enumerate(text.pieces):
            if len(pieces) > 1:
                units[unit] += types[pieces.start : pieces.stop].mean(0) - types[pieces.start]
        return units - np.logaddexp.reduce(units, 2, keepdims=True)

    def _entities(
        self, units: list[Span], layers: list[list[int]], chosen: NDArray[np.float32]
    ) -> list[Entity]:
        """A score is the geometric mean of the probabilities of the entity's tags."""
        found: dict[tuple[int, int, str], Entity] = {}
        for classes, log_probabilities in zip(layers, chosen, strict=True):
            tags = [self.format.tags[index] for index in classes[: len(units)]]
            for first, stop, label in tags_to_spans(tags, Scheme()):
                score = float(np.exp(log_probabilities[first:stop].mean()))
                identity = (first, stop, label if self.config.overlap == "multi_label" else "")
                found.setdefault(
                    identity,
                    {"start": units[first][0], "end": units[stop - 1][1], "label": label, "score": score},
                )
        return list(found.values())
