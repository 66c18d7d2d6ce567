"""Names that could stand where the training names stand, as a masked language model sees it."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from poda_hf.augment import Lookalikes, is_name
from poda_hf.decoding.cloze import Cloze, Gap
from poda_hf.errors import PodaError
from poda_hf.spans import Record
from poda_hf.words import find_words

_MOST_WORDS = 400  # Past that, the data has names enough of its own.
_CONTEXT = 80
_CANDIDATES = 100
_KEPT = 30


def find_lookalikes(records: Sequence[Record], cloze: Cloze) -> Lookalikes:
    places = list(_name_words(records))
    places = random.Random(0).sample(places, min(len(places), _MOST_WORDS))
    asked = [(key, gap) for key, gaps in places for gap in gaps]
    names = _names_in(cloze.tokenizer)
    if not (tokens := list(names)):
        raise PodaError("the masked language model knows no capitalised word, so it cannot propose names")
    weights: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for rows, logits in cloze.logits([gap for _, gap in asked]):
        best = logits.softmax(1)[:, tokens].topk(min(_CANDIDATES, len(tokens)))
        for row, values, indices in zip(rows, best.values.tolist(), best.indices.tolist(), strict=True):
            weights[asked[row][0]].update({names[tokens[i]]: v for i, v in zip(indices, values, strict=True)})

    # A word that suits several types would teach noise to all but the one that it suits best.
    claims: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    sizes = Counter(label for label, _ in weights)
    for (label, _), words in weights.items():
        for word, weight in words.items():
            claims[word][label] += weight / sizes[label]
    owners = {word: max(labels, key=labels.__getitem__) for word, labels in claims.items()}
    return {
        (label, word): [other for other, _ in words.most_common() if owners[other] == label][:_KEPT]
        for (label, word), words in weights.items()
    }


def _name_words(records: Sequence[Record]) -> Iterator[tuple[tuple[str, str], list[Gap]]]:
    """Each capitalised word of a mention, with the gaps whose fillers resemble it."""
    for record in records:
        text = record["text"]
        for entity in record["entities"]:
            words = find_words(text[entity["start"] : entity["end"]])
            for first, last in words:
                start, end = entity["start"] + first, entity["start"] + last
                before, word, after = text[:start][-_CONTEXT:], text[start:end], text[end : end + _CONTEXT]
                if is_name(word):
                    gaps = [(before, after)]
                    if len(words) == 1:
                        gaps += [(f"{before}{word} or", after), (before, f" and {word}{after}")]
                    yield (entity["label"], word), gaps


def _names_in(tokenizer: Any) -> dict[int, str]:
    """Whole words that are commoner with a capital than without. Commoner tokens have lower numbers."""
    # Only after another word does every kind of tokenizer show whether a token starts a word.
    opening = tokenizer("a", add_special_tokens=False)["input_ids"]
    spelt = tokenizer.batch_decode([[*opening, token] for token in range(len(tokenizer))])
    numbers = {words[2:]: token for token, words in enumerate(spelt) if words.startswith("a ")}
    return {
        token: word
        for word, token in numbers.items()
        if len(word) > 2 and word.isalpha() and is_name(word) and numbers.get(word.lower(), token) >= token
    }
