"""The known corpora: their files, how their splits are made, and whose work they are."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Corpus:
    """Files are named as in `sources.tsv`."""

    train: str
    validation: str | None = None
    test: str | None = None
    validation_share: float = 0.0
    """The part of train that is held out as validation."""
    validates_on_rest: bool = False
    """Whether validation is whatever a K-shot sample leaves of train."""
    published_shots: str | None = None
    """A pattern for the files of published samples, which are used instead of drawing any."""
    language: str | None = None
    """Given to every row, so that languages can be told apart once they are joined."""


def _multiconer(language: str, train: str) -> Corpus:
    return Corpus(
        train=f"multiconer2022/{train}", validation=f"multiconer2022/{language}_dev.conll", language=language
    )


_MULTICONER_TRAIN = {
    **{language: f"{language}_train.conll" for language in ("de", "en", "es", "ko", "nl", "tr")},
    "bn": "train_parts/BN-Bangla/validation.conll",
    "fa": "train_parts/FA-Farsi/validation.conll",
    "hi": "train_parts/HI-Hindi/validation.conll",
    "ru": "train_parts/RU-Russian/validation.conll",
    "zh": "train_parts/ZH-Chinese/validation.conll",
}
_MULTICONER = {
    f"multiconer_{language}": _multiconer(language, train)
    for language, train in sorted(_MULTICONER_TRAIN.items())
}

CORPORA = {
    "conll": Corpus(
        train="conll2003/train.txt",
        validation="conll2003/dev.txt",
        test="conll2003/test.txt",
        published_shots="conll2003/entlm/{k}shot/{sample}.json",
    ),
    "mit_movie": Corpus(
        train="mit_movie/engtrain.bio.txt", test="mit_movie/engtest.bio.txt", validation_share=0.15
    ),
    "mit_restaurant": Corpus(
        train="mit_restaurant/train.txt", test="mit_restaurant/test.txt", validation_share=0.15
    ),
    "wnut17": Corpus(
        train="wnut17/wnut17train.conll",
        validation="wnut17/emerging.dev.conll",
        test="wnut17/emerging.test.annotated",
    ),
    "genia": Corpus(train="genia/dev.jsonlines", test="genia/test.jsonlines", validates_on_rest=True),
    **_MULTICONER,
}
UNIONS = {"multiconer": tuple(_MULTICONER)}
"""Corpora whose every split is that of their members, one after another."""

PUBLIC = (*CORPORA, *UNIONS)
RESTRICTED = ("ace05", "conll", "mit_movie", "mit_restaurant")
"""Corpora whose terms allow no redistribution."""


def members_of(corpus: str) -> tuple[str, ...]:
    return UNIONS.get(corpus, (corpus,))
