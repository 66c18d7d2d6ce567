"""Words as a tokenizer can show them to its model."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import Any, TypeAlias

from anyascii import anyascii

from poda_hf.words import characters, find_words, is_closer

Tokens: TypeAlias = tuple[int, ...]

_CACHED_WORDS = 20_000


class Vocabulary:
    """Tokenizes word by word, so a mention has the same tokens in the source and in the target.

    A character that the tokenizer lacks is respelled (`ő` as `o`, `成` as `Cheng`), as an unknown token
    would make different mentions look alike. Without a tokenizer, every character stands as it is.
    """

    def __init__(self, tokenizer: Any = None) -> None:
        self.tokenizer = tokenizer
        self.encode = lru_cache(_CACHED_WORDS)(self._encode)
        self.show = lru_cache(_CACHED_WORDS)(self._show)
        self.key = lru_cache(_CACHED_WORDS)(self._key)
        self._spell = lru_cache(_CACHED_WORDS)(self._respell)
        # BART opens a sequence with a token, and T5 does not; both close it with one.
        frame = tokenizer("")["input_ids"] if tokenizer else []
        self.opening: Tokens = tuple(frame[:-1])
        self.closing: Tokens = tuple(frame[-1:])

    def __reduce__(self) -> tuple[type, tuple[Any]]:
        return Vocabulary, (self.tokenizer,)  # Loader workers get no caches, which do not pickle.

    def tokens(self, word: str) -> Tokens:
        return self.encode(self.show(word))

    def count(self, word: str) -> int:
        return len(self.tokens(word))

    def framed(self, *runs: Iterable[int]) -> Tokens:
        return (*self.opening, *chain.from_iterable(runs), *self.closing)

    def show_phrase(self, text: str) -> str:
        return "".join(self.show(text[start:end]) for start, end in find_words(text))

    def key_phrase(self, text: str) -> str:
        return "".join(self.key(text[start:end]) for start, end in find_words(text))

    def _show(self, word: str) -> str:
        """The word as the model reads it, with the space that comes before it."""
        spelled = "".join(map(self._spell, characters(word)))
        return spelled if is_closer(word) else f" {spelled}"

    def _key(self, word: str) -> str:
        """What tells words apart for the model: those with the same tokens have the same key."""
        return "".join(unicodedata.normalize("NFKD", self.show(word)).split())

    def _encode(self, shown: str) -> Tokens:
        ids = self.tokenizer.encode(shown, add_special_tokens=False)
        # SentencePiece starts every text with a space, which is wrong for one that hugs the last word.
        if len(ids) > 1 and not shown.startswith(" ") and not self.tokenizer.decode(ids[:1]).strip():
            del ids[0]
        return tuple(ids)

    def _respell(self, character: str) -> str:
        if self.tokenizer is None:
            return character
        for spelling in (character, anyascii(character)):
            ids = self.encode(spelling)
            if self.tokenizer.unk_token_id not in ids and self.tokenizer.decode(list(ids)).strip():
                return spelling
        return unicodedata.name(character[0], f"u{ord(character[0]):x}").lower()
