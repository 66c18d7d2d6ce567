import textwrap
from itertools import pairwise
from types import SimpleNamespace

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from poda_hf.errors import PodaError
from poda_hf.extraction.base import Extractor
from poda_hf.limits import MAX_CHARACTERS
from poda_hf.models.tagger import tagging_tokenizer
from poda_hf.sentences import sentence_starts
from poda_hf.spans import excerpt, shifted
from poda_hf.targets.poda import PodaFormat
from poda_hf.targets.tagging import TagFormat
from poda_hf.windows import MAX_WINDOW_TOKENS, split_record, windows
from poda_hf.words import find_words
from tests.tiny import BACKBONE_OF, RECORDS, record, spans

SENTENCE = "The committee met again on Monday and put off the vote until the end of the harvest season."


def one_a_word(_):
    return 1


def parts(text):
    return [text[window.start : window.end] for window in windows(text, one_a_word)]


def mentions(row):
    return [row["text"][entity["start"] : entity["end"]] for entity in row["entities"]]


class Rule(Extractor):
    """Finds what a pattern matches."""

    def __init__(self, pattern, overlap="nested"):
        self.pattern, self.config = regex.compile(pattern), SimpleNamespace(threshold=0, overlap=overlap)

    def count_tokens(self, word):
        return 1

    def extract_windows(self, texts, progress):
        return [
            [
                {"start": match.start(), "end": match.end(), "label": "X", "score": 1.0}
                for match in self.pattern.finditer(text)
            ]
            for text in texts
        ]


@pytest.mark.parametrize(
    "sentence",
    [
        SENTENCE,
        "列车从成都开往西安，途中经过许多山区和河流，全程大约需要三个小时。",
        "彼は先週の月曜日に東京から大阪まで新幹線で行きました。",
        "वह पिछले सोमवार को अपने पूरे परिवार के साथ दिल्ली से मुंबई गया था और फिर अगले ही दिन वापस भी आ गया।",
    ],
)
def test_a_document_becomes_its_sentences(sentence):
    assert parts(" ".join([sentence] * 150)) == [sentence] * 150


def test_short_texts_stay_whole_and_fragments_join_a_sentence():
    assert parts(f" {SENTENCE} {SENTENCE}\n") == [f"{SENTENCE} {SENTENCE}"]
    assert parts("") == parts(" \n\u200b\x00") == []
    found = parts(f"Yes! {SENTENCE} {SENTENCE} {SENTENCE} No!")
    assert found == [f"Yes! {SENTENCE}", SENTENCE, f"{SENTENCE} No!"]


@pytest.mark.parametrize(
    "name",
    [
        "U.S. Army",
        "St. Louis",
        "J. Smith",
        "J . Smith",
        "Acme Inc . of Ohio",
        "3. Mai",
        "г. Москва",
        "Yahoo! and",
        "Rad (A) 0 Zemun (B) 1 Sloga (C)",
    ],
)
def test_a_long_sentence_is_not_cut_at_an_abbreviation(name):
    text = f"{SENTENCE[:-1]} {SENTENCE[:-1]} with {name} {SENTENCE.lower()[:-1]} {SENTENCE.lower()}"
    assert parts(text) == [text]


def test_lines_end_the_rows_of_a_list_but_not_wrapped_prose():
    for rows in (
        ["Leeds United 3 Hull City 1"] * 40,
        ["films by ida", "show me any good films from last year"] * 4,
    ):
        text = "\n".join(rows + rows[:1] * 8)
        assert len(list(sentence_starts(text))) == text.count("\n")
    wrapped = textwrap.fill(f"{SENTENCE[:-1]} in New York " * 6, 30)
    assert not list(sentence_starts(wrapped))


@pytest.mark.parametrize("overlap", ["flat", "nested"])
@pytest.mark.parametrize(
    ("filler", "name", "pattern"),
    [
        ("word ", "Bank Of The Northern Isles ", r"[A-Z]\w+( [A-Z]\w+)*"),
        ("的", "成都西安铁路", "[成都西安铁路]+"),
        ("ก", "เชียงใหม่", "[เชียงใหม่]+"),
        ("it is. ", "St. Louis ", r"St\.( Louis)?|Louis"),
    ],
)
def test_an_entity_slid_across_an_edge_is_found_once(filler, name, pattern, overlap):
    count = 2 * MAX_WINDOW_TOKENS // len(find_words(filler))
    texts = [filler * offset + name + filler * (count - offset) for offset in range(count + 1)]
    for offset, found in enumerate(Rule(pattern, overlap).extract(texts)):
        start = offset * len(filler)
        assert spans(found) == [(start, start + len(name.strip()), "X")]


def test_blank_texts_keep_their_place_and_bad_ones_are_refused():
    assert list(map(len, Rule("Ida").extract(["", "Ida", " \n", "Ida Ida"]))) == [0, 1, 0, 2]
    with pytest.raises(PodaError, match="at most 20,000,000 characters"):
        Rule("Ida").extract(["a" * (MAX_CHARACTERS + 1)])
    with pytest.raises(PodaError, match="half of an emoji"):
        Rule("Ida").extract(["Ida \ud83d"])


PIECES = [
    "Ida left. ",
    "word " * 70,
    "\n",
    "\n\n",
    "成都。",
    "的" * 150,
    "\u0301" * 200,
    "\u200b",
    "J. ",
    "x" * 90,
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=15).map("".join)


@given(TEXTS)
def test_cores_tile_the_text_and_nothing_is_dropped(text):
    found = list(windows(text, one_a_word))
    assert all(left.core_end == right.core_start for left, right in pairwise(found))
    assert not found or (found[0].core_start, found[-1].core_end) == (0, len(text))
    seen = {at for w in found for at in range(max(w.start, w.core_start), min(w.end, w.core_end))}
    assert all(at in seen for at, character in enumerate(text) if character.isalnum())


@given(TEXTS.filter(find_words), st.data())
def test_a_split_for_training_keeps_every_entity(text, data):
    words = find_words(text)
    places = data.draw(st.lists(st.tuples(st.sampled_from(words), st.integers(1, 30)), max_size=4))
    entities = [
        {"start": start, "end": min(start + length, len(text)), "label": str(number)}
        for number, ((start, _), length) in enumerate(places)
    ]
    whole = {"text": text, "entities": entities}
    found = {
        (entity["label"], mention)
        for part in split_record(whole, one_a_word)
        for entity, mention in zip(part["entities"], mentions(part), strict=True)
    }
    assert found == set(zip(map(str, range(4)), mentions(whole), strict=False))


def test_no_training_window_holds_part_of_an_entity():
    name = "Zed " * 150 + "Zed! Zed Zed"
    for before in range(0, 200, 7):
        whole = record("word " * before + f"[{name}|ORG]" + " word" * 200)
        found = list(split_record(whole, one_a_word))
        assert [mentions(part) for part in found if "Zed" in part["text"]] == [[name]]
        assert max(len(find_words(part["text"])) for part in found) <= MAX_WINDOW_TOKENS


def test_an_entity_longer_than_a_window_is_refused():
    with pytest.raises(PodaError, match=r"starts 'Zed Zed.*offset 4, is longer than a window"):
        list(split_record(record(f"See [{'Zed ' * 200}Zed|ORG]"), one_a_word))


def test_an_excerpt_moves_fragments():
    entity = {"start": 4, "end": 15, "label": "X", "fragments": [[4, 7], [12, 15]]}
    part = excerpt({"text": "the hip and leg", "entities": [entity]}, 4, 15)
    assert part["entities"][0]["fragments"] == [[0, 3], [8, 11]]


AWKWARD = [
    "a" * 5000,
    "e" + "\u0301" * 3000,
    "a" + "\x01\u200b" * 2000 + "b",
    "a\U000e0001 " * 500,
    "👩\u200d" * 1000,
    "😀" + "\u200d" * 1000 + "a",
    "🇩🇪" * 500,
    "𐐀\U000e0001" * 500,
    "𠀀" * 500,
    "ﷺ" * 200,
    "(RandomRedditorWithNo(telecommunications" * 200,
    "เขาไปกรุงเทพ" * 100,
]


@pytest.mark.parametrize("name", ["roberta", "rembert", "t5"])
def test_no_window_overflows_an_encoder(tokenizer, name):
    own = tagging_tokenizer(tokenizer(name), "character")
    tagger = TagFormat(["X"], layers=1, granularity="character", tokenizer=own)
    generator = PodaFormat(["X"], tokenizer=tokenizer(name))
    for text in AWKWARD:
        tagged = tagger.tokenize([text[w.start : w.end] for w in windows(text, tagger.count)])
        assert all(part.units and len(part.input_ids) <= 512 for part in tagged), text[:9]
        for w in windows(text, generator.vocabulary.count):
            assert len(generator.source_tokens(generator.sentence(text[w.start : w.end]))) <= 512, text[:9]


@pytest.mark.parametrize("method", BACKBONE_OF)
def test_every_method_reads_a_document(trained, method, monkeypatch):
    from poda_hf.extraction.loading import load_extractor

    # A tiny model knows its sentences only one at a time.
    for limit in ("_SHORT_TEXT_TOKENS", "_TWO_SENTENCES_TOKENS", "_FRAGMENT_TOKENS"):
        monkeypatch.setattr(f"poda_hf.windows.{limit}", 1)
    document, gold = "", []
    for row in RECORDS * 2:
        gold += [shifted(entity, len(document)) for entity in row["entities"]]
        document += f"{row['text']}\n\n"
    assert spans(load_extractor(trained(method)).extract([document])[0]) == spans(gold)
