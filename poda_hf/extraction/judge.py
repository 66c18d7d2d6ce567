"""A second opinion on an entity's type, from a masked language model that is never fine-tuned.

Fine-tuning on a few sentences leans on their contexts, and loses much of what the backbone knew of the names. So the
judge asks which words would complete "Leeds or ..." and "Leeds is a ...", and compares the answers with those for
the labelled mentions.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import torch
import torch.nn.functional as F
from safetensors.torch import load_file, save_file

from poda_hf.decoding.cloze import Cloze, Gap
from poda_hf.errors import PodaError
from poda_hf.models.backbones import load_masked_model, load_model_config, load_tokenizer
from poda_hf.models.checkpoint import JUDGE_HEAD, WEIGHT_FILES, matching

_RIDGE = 0.5
_FLATTENING = 0.25  # The likeliest few fillers say less about a type than the long tail does.
_SHARPNESS = 8.0  # From the regression's outputs to logits.


class Mention(NamedTuple):
    text: str
    start: int
    end: int


def _beside(before: str, name: str, after: str) -> Gap:
    return f"{before[-60:]}{name} or", after[:40]


def _described(before: str, name: str, after: str) -> Gap:
    return f"{before[-50:]}{name}{after[:30]} . {name} is a", " ."


_QUESTIONS: tuple[Callable[[str, str, str], Gap], ...] = (_beside, _described)


class Judge:
    """`head` has `centres` [questions, vocabulary] and `weights` [questions, vocabulary, labels]."""

    def __init__(self, cloze: Cloze, head: dict[str, torch.Tensor]) -> None:
        self._cloze = cloze
        self._head = {name: tensor.to(cloze.model.device) for name, tensor in head.items()}

    @classmethod
    def fit(cls, cloze: Cloze, mentions: Sequence[Mention], types: Sequence[int], labels: int) -> Self:
        """Ridge regression, solved in its dual form, as there are far fewer mentions than words."""
        answers = torch.empty(len(mentions), len(_QUESTIONS), cloze.model.config.vocab_size)
        for question, rows, words in _answers(cloze, mentions):
            answers[rows, question] = words.cpu()
        centres = answers.mean(0)
        features = _features(answers, centres).flatten(1)
        targets = F.one_hot(torch.tensor(types), labels).float()
        kernel = features @ features.T + _RIDGE * torch.eye(len(mentions))
        weights = features.T @ torch.linalg.solve(kernel, targets - targets.mean(0))
        return cls(cloze, {"centres": centres, "weights": weights.unflatten(0, centres.shape).contiguous()})

    def probabilities(self, mentions: Sequence[Mention]) -> list[list[float]]:
        """For each mention, of each label."""
        centres, weights = self._head["centres"], self._head["weights"]
        scores = weights.new_zeros(len(mentions), weights.shape[2])
        for question, rows, words in _answers(self._cloze, mentions):
            scores[rows] += _features(words, centres[question]) @ weights[question]
        return (_SHARPNESS * scores).softmax(1).tolist()

    def save(self, folder: Path) -> None:
        self._cloze.model.save_pretrained(folder)
        self._cloze.tokenizer.save_pretrained(folder)
        save_file(self._head, folder / JUDGE_HEAD)

    @classmethod
    def load(
        cls, folder: Path, backbone: str | None, *, device: torch.device, precision: str, **options: Any
    ) -> Self:
        """A repo of adapters leaves the judge's weights where they came from, with `backbone`."""
        source = folder if matching(folder, WEIGHT_FILES) else backbone
        if not source or not (folder / JUDGE_HEAD).is_file():
            raise PodaError(f"{folder} is incomplete: it needs model.safetensors and {JUDGE_HEAD}")
        config = load_model_config(folder)
        model = load_masked_model(
            source, config, dtype=torch.bfloat16, **options | {"use_safetensors": True}
        ).to(device)
        return cls(Cloze(model, load_tokenizer(folder), precision), load_file(folder / JUDGE_HEAD))


def _answers(cloze: Cloze, mentions: Sequence[Mention]) -> Iterator[tuple[int, list[int], torch.Tensor]]:
    """Batch by batch: a question's number, some mentions' numbers, and how well each word answers it."""
    for number, question in enumerate(_QUESTIONS):
        gaps = [question(text[:start], text[start:end], text[end:]) for text, start, end in mentions]
        for rows, logits in cloze.logits(gaps):
            yield number, rows, F.normalize((_FLATTENING * logits.float()).softmax(1), dim=1)


def _features(answers: torch.Tensor, centres: torch.Tensor) -> torch.Tensor:
    return F.normalize(answers - centres, dim=-1) / len(_QUESTIONS) ** 0.5
