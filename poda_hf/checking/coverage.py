"""How much of the text a backbone's tokenizer can represent. transformers is too slow to import for this."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from tokenizers import Encoding, Tokenizer

from poda_hf.checking.findings import Checked, finding, quoted
from poda_hf.errors import PodaError
from poda_hf.spans import Record
from poda_hf.words import iter_words

_FILE = "tokenizer.json"
_SECONDS_FOR_THE_HUB = 5
_WORDS_AT_ONCE = 4096
_LONGEST_WORD = 100
_HARMFUL_SHARE = 0.02


def check_coverage(records: Sequence[Record], backbone: str) -> Checked:
    try:
        tokenizer = _load_tokenizer(backbone)
    except PodaError as error:
        advice = "Check the name and the connection, or name a model's folder with --model_name_or_path."
        return {"tokenizer": {"name": backbone, "error": str(error)}}, [
            finding("tokenizer_unavailable", 1, "tokenizers that could not be tried", advice, [str(error)])
        ]
    words = Counter(
        record["text"][start : min(end, start + _LONGEST_WORD)]
        for record in records
        for start, end in iter_words(record["text"])
    )
    unknown_token = getattr(tokenizer.model, "unk_token", None) or "<unk>"  # Unigram models do not say.
    unknown_id = tokenizer.token_to_id(unknown_token)
    unknown: Counter[str] = Counter()
    in_bytes: Counter[str] = Counter()
    tokens = 0
    for word, encoding in _encoded(tokenizer, list(words)):
        tokens += len(encoding) * words[word]
        pieces = [
            (token, range(max(start, 1) - 1, end - 1))  # The word was given with a space before it.
            for token, shown, (start, end) in zip(
                encoding.ids, encoding.tokens, encoding.offsets, strict=True
            )
            if shown != "▁"
        ]
        lost = {place for token, places in pieces if token == unknown_id for place in places}
        shared = {b.start for (_, a), (_, b) in pairwise(pieces) if a and b and b.start in a}
        for counter, places in ((unknown, lost), (in_bytes, shared - lost)):
            for place in places:
                counter[word[place]] += words[word]

    characters = sum(len(word) * count for word, count in words.items()) or 1
    figures = {
        "name": backbone,
        "unknown_share": unknown.total() / characters,
        "split_share": in_bytes.total() / characters,
        "tokens_per_word": tokens / (words.total() or 1),
    }
    advice = (
        "Name a backbone that knows this script with --model_name_or_path, such as FacebookAI/xlm-roberta-base."
        if unknown.total() + in_bytes.total() > _HARMFUL_SHARE * characters
        else "So few do little harm, and offsets stay exact."
    )
    return {"tokenizer": figures}, [
        finding(kind, counter.total(), f"characters that the tokenizer {fault}", advice, _commonest(counter))
        for kind, counter, fault in (
            ("unknown_characters", unknown, "does not know"),
            ("split_characters", in_bytes, "knows only as bytes or parts"),
        )
    ]


def _commonest(characters: Counter[str]) -> Iterator[str]:
    return (f"{quoted(character)}: {count}" for character, count in characters.most_common())


def _encoded(tokenizer: Tokenizer, words: Sequence[str]) -> Iterator[tuple[str, Encoding]]:
    for first in range(0, len(words), _WORDS_AT_ONCE):
        batch = words[first : first + _WORDS_AT_ONCE]
        spaced = [f" {word}" for word in batch]
        yield from zip(batch, tokenizer.encode_batch(spaced, add_special_tokens=False), strict=True)


def _load_tokenizer(backbone: str) -> Tokenizer:
    try:
        tokenizer = Tokenizer.from_file(_tokenizer_file(backbone))
    except Exception as error:  # tokenizers raises nothing narrower, and the Hub's errors share no base.
        reason = str(error).strip().partition("\n")[0][:200]
        raise PodaError(f"cannot load {_FILE} of {backbone}: {reason}") from error
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def _tokenizer_file(backbone: str) -> str:
    if (folder := Path(backbone)).is_dir():
        return str(min(folder.glob(f"members/*/{_FILE}"), default=folder / _FILE))
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(backbone, _FILE), str):
        return cached
    # Offline, this fails at once, where the download would retry for half a minute.
    get_hf_file_metadata(hf_hub_url(backbone, _FILE), timeout=_SECONDS_FOR_THE_HUB)
    return hf_hub_download(backbone, _FILE)
