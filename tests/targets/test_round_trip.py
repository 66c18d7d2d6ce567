"""Gold entities survive being written as a target, tokenized, and read back. The cases are model-labelled."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poda_hf.models.tagger import tagging_tokenizer
from poda_hf.spans import labels_of, overlap_of
from poda_hf.tags import Scheme, tags_to_spans
from poda_hf.targets.poda import PodaFormat
from poda_hf.targets.poda.grammar import Parse
from poda_hf.targets.poda.orders import choose_orders
from poda_hf.targets.poda.reading import read_target
from poda_hf.targets.pointer import PointedSentence, PointerParse
from poda_hf.targets.tagging import TagFormat, tag_layers
from poda_hf.targets.template_free import Alignment, TemplateFreeFormat, frequent_label_words
from poda_hf.targets.wording import word_labels
from poda_hf.words import find_units, granularity_of
from tests.tiny import record, spans

with Path(__file__).with_name("spans.jsonl").open(encoding="utf-8") as lines:
    CASES = list(map(json.loads, lines))


def written(target, tokens):
    for token in tokens:
        assert token in target.allowed
        target.advance(token)
    assert not target.allowed
    return spans(target.entities())


@pytest.mark.parametrize("target_format", ["compact", "brackets"])
@pytest.mark.parametrize("name", ["t5", "bart"])
def test_poda(tokenizer, name, target_format):
    for case in CASES:
        labels = labels_of([case]) or ["PER"]
        form = PodaFormat(labels, target_format=target_format, tokenizer=tokenizer(name))
        sentence, gold = form.sentence(case["text"]), spans(case["entities"])
        rules = {"granularity": granularity_of([case]), "overlap": overlap_of([case])}
        for order in (None, *choose_orders(labels, None, 0)):
            tokens = form.target_tokens(sentence, case["entities"], order)
            assert tokenizer(name).unk_token_id not in tokens
            assert written(Parse(form, sentence, order=order, **rules), tokens) == gold, case
            generated = tokenizer(name).decode(tokens, skip_special_tokens=True)
            assert spans(read_target(generated, sentence, form).entities) == gold, generated


def test_pointer(tokenizer):
    for case in CASES:
        labels = labels_of([case]) or ["PER"]
        form = PodaFormat(labels, tokenizer=tokenizer("bart"))
        for order in (None, *choose_orders(labels, None, 0)):
            sentence = PointedSentence(form, case["text"], granularity_of([case]), order)
            parse = PointerParse(sentence, overlap_of([case]))
            assert written(parse, sentence.target(case["entities"])) == spans(case["entities"]), case


@pytest.mark.parametrize("name", ["t5", "roberta", "rembert"])
def test_tagger(tokenizer, name):
    for granularity in ("word", "part"):
        splitter = tagging_tokenizer(tokenizer(name), granularity)
        for case in (case for case in CASES if granularity_of([case]) == granularity):
            layers = len(tag_layers(find_units(case["text"], granularity), case["entities"]))
            form = TagFormat(labels_of([case]), layers=layers, granularity=granularity, tokenizer=splitter)
            [text] = form.tokenize([case["text"]])
            classes = form.classes(text, case["entities"], all_pieces=True)
            found = [
                (text.units[first][0], text.units[stop - 1][1], label)
                for layer in range(layers)
                for first, stop, label in tags_to_spans(
                    [form.tags[classes[p[0]][layer]] for p in text.pieces], Scheme()
                )
            ]
            assert sorted(found) == spans(case["entities"]), case


def test_a_taggers_tokenizer_reads_tokenised_and_raw_text_alike(tokenizer):
    splitter = tagging_tokenizer(tokenizer("roberta"), "word")
    assert (
        splitter("Ida 's town ( Leeds ) , too .")["input_ids"]
        == splitter("Ida's town\n(Leeds), too.")["input_ids"]
    )


def aligned(tokenizer, case, alignment, words=None):
    words = words or {"": word_labels(labels_of([case]))}
    form = TemplateFreeFormat(
        words, alignment=alignment, granularity=granularity_of([case]), tokenizer=tokenizer
    )
    return written(Alignment(form, case["text"]), form.source_and_target(case)[1])


def test_template_free(tokenizer):
    for case in (case for case in CASES if overlap_of([case]) == "flat"):
        assert aligned(tokenizer("t5"), case, "exact") == spans(case["entities"]), case


words = st.lists(st.sampled_from(["a", "of", "person", ",", "+", "arts,"]), min_size=1, max_size=3).map(
    " ".join
)


@given(st.lists(st.tuples(words, st.sampled_from([None, "PER", "LOC"])), min_size=1, max_size=6))
def test_template_free_with_neighbours_and_repeats(tokenizer, parts):
    case = record(" ".join(f"[{text}|{label}]" if label else text for text, label in parts))
    assert aligned(tokenizer("t5"), case, "exact") == spans(case["entities"])


def test_the_papers_rule_gives_neighbours_one_word_each_and_the_rest_to_the_last(tokenizer):
    case = record("saw [Tom Reed|PER] [New York|LOC] today")
    assert aligned(tokenizer("t5"), case, "paper") == spans(
        record("saw [Tom|PER] [Reed New York|LOC] today")["entities"]
    )


def test_frequent_label_words_are_per_language_and_distinct():
    rows = [
        record("[the Alps|LOC] [the Urals|LOC] [the Who|GRP]") | {"language": "en"},
        record("[Köln|LOC]") | {"language": "de"},
    ]
    words = frequent_label_words(rows, {"LOC": "location", "GRP": "group"})
    assert words["en"] == {"LOC": "the", "GRP": "Who"}
    assert words["de"] == {"LOC": "Köln", "GRP": "group"}
