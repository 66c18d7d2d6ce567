"""Whether labelled text suits a backbone that was pretrained on English. In doubt, it does."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from itertools import islice

import regex

from poda_hf.spans import Record
from poda_hf.words import marked_words


class Language(Enum):
    ENGLISH = "English"
    OTHER_LATIN = "in the Latin script, but not English"
    OTHER_SCRIPT = "not in the Latin script"


_SAMPLED_RECORDS = 1_000
_SAMPLED_WORDS = 50_000
_TELLING_SHARE = 0.08
_MORE_THAN_STRAY_NAMES = 30  # Words, or Chinese characters.
_MORE_THAN_STRAY_WORDS = 3

# A Greek letter alone is a symbol, as in `NF-κB`.
_OTHER_SCRIPT = regex.compile(r"[\p{L}--[\p{Latin}\p{Common}\p{Greek}]]|\p{Greek}{2}", regex.V1)
_ENGLISH = regex.compile(
    "the|of|and|to|with|that|for|from|at|on|by|it|its|is|are|was|were|has|have|had|be|this|which|what|who|"
    "where|he|she|they|his|her|their|you|we|my|not|or|said"
)
# Letters that English lacks, and the commonest words of the languages that use few such letters.
_OTHER_LANGUAGE = regex.compile(
    r".*[\p{Latin}--\p{ASCII}].*|\p{Latin}+[\u0300-\u036f].*"
    "|der|das|und|ist|ein|eine|von|mit|den|dem|des|im|zu|auf|nach|nicht|sich|wurde|hat|aus|bei"  # German
    "|het|een|van|voor|op|zijn|werd|naar|niet|og|och|av|att|som|til|ikke|ja|oli|ei"  # Dutch, Nordic
    "|de|la|el|en|los|las|del|que|por|con|una|un|se|para|es|y|em|uma|da|dos|com|ao"  # Spanish, Portuguese
    "|le|les|et|du|est|une|dans|pour|sur|au|il|di|che|della|nel|si|din|cu|pe"  # French, Italian, Romanian
    "|ve|bir|bu|ile|olarak|na|je|za|od|jest|nie|az|egy|hogy"  # Turkish, Slavic, Hungarian
    "|yang|dan|dari|ke|dengan|untuk|ini|itu|ang|ng|sa|mga|wa|kwa|katika",  # Malay, Tagalog, Swahili
    regex.V1,
)


def language_of(records: Sequence[Record]) -> Language:
    """Names may be foreign in any text, so the words around the entities count for more."""
    names: Counter[str] = Counter()
    context: Counter[str] = Counter()
    sample = records[:: len(records) // _SAMPLED_RECORDS + 1]
    for record in sample:
        for word, in_entity in islice(_words(record), _SAMPLED_WORDS // len(sample)):
            (names if in_entity else context)[word] += 1

    everything = names + context
    unreadable = _count(everything, _OTHER_SCRIPT.search)
    if 2 * _count(context, _OTHER_SCRIPT.search) > context.total() or (
        unreadable >= max(_MORE_THAN_STRAY_NAMES, _TELLING_SHARE * everything.total())
    ):
        return Language.OTHER_SCRIPT
    # Tables, addresses and queries hold few English words either, so another language must show itself.
    foreign = _count(context, lambda word: word.islower() and _OTHER_LANGUAGE.fullmatch(word))
    english = _count(context, lambda word: _ENGLISH.fullmatch(word.lower()))
    if foreign > english and foreign >= max(_MORE_THAN_STRAY_WORDS, _TELLING_SHARE * context.total()):
        return Language.OTHER_LATIN
    return Language.ENGLISH


def _words(record: Record) -> Iterator[tuple[str, bool]]:
    for start, end, in_entity in marked_words(record):
        if record["text"][start].isalpha():
            yield record["text"][start:end], in_entity


def _count(words: Counter[str], matches: Callable[[str], object]) -> int:
    return sum(count for word, count in words.items() if matches(word))
