import html
import re
from pathlib import Path

import pytest
from huggingface_hub import ModelCard
from markdown_it import MarkdownIt

import poda_hf
from poda_hf.cards.examples import sample_sentences
from poda_hf.cards.model_card import Home, model_card, save_card
from poda_hf.models.config import TaggerConfig
from poda_hf.models.facts import RunFacts, data_facts
from poda_hf.scoring import score
from tests.tiny import BACKBONE_OF, NESTED, RECORDS, record, spans

AWKWARD = [
    "<script>alert(1)</script>",
    "a|b",
    "[x](https://example.invalid) ![y](z) **b** _i_ `c` $$m$$ \\",
    "one\n---\ntwo: three\n```\n# four",
    "{{ 7 * 7 }} &amp; \"quoted\" 'twice'",
    "null",
]
OUR_TAGS = {"h1", "h2", "p", "mark", "b", "sub", "pre", "code", "ul", "li", "strong"}
OUR_TAGS |= {"table", "thead", "tbody", "tr", "th", "td"}


def card_for(row, **facts):
    labels = {entity["label"]: entity["label"] for entity in row["entities"]}
    config = TaggerConfig(labels=labels, granularity="word", overlap="nested", layers=2, all_pieces=True)
    example = {**row, "entities": [entity | {"score": 0.5} for entity in row["entities"]]}
    return model_card(config, RunFacts(**facts), [example], Home("ida/ner"))


@pytest.mark.parametrize("text", AWKWARD)
def test_labels_and_sentences_stay_text(text):
    row = {"text": f"{text} {text}", "entities": [{"start": 0, "end": len(text), "label": text}]}
    scores = score([row["entities"]], [row["entities"]])
    card = ModelCard(card_for(row, scores=scores, eval_sentences=1, **data_facts([row], ["no"])))
    assert card.data.widget == [
        {"text": row["text"], "output": [{"label": f"{text} ({text})", "score": 0.5}]}
    ]
    assert card.data.language == ["no"]

    page = MarkdownIt("commonmark").enable("table").render(card.text)
    assert set(re.findall(r"<(\w+)", page)) <= OUR_TAGS
    cells = list(map(html.unescape, re.findall(r"<td.*?>(.*?)</td>", page)))
    flat = text.replace("\n", " ")
    assert cells[:8] == [flat, flat, "1", flat, "1.000", "1.000", "1.000", "1"]
    literal = re.search(r"print\(ner\((.*)\)\)\n```", card.text)[1]
    assert eval(literal) == row["text"] and "`" not in literal


def test_nested_entities_are_marked_inside_each_other():
    inner = "<mark>[<b>Leeds</b> <sub>LOC</sub>]</mark>"
    assert f"<p><mark>[<b>Bank of {inner}</b> <sub>ORG</sub>]</mark> hired " in card_for(NESTED[0])


@pytest.mark.parametrize("method", [*BACKBONE_OF, "committee"])
def test_every_saved_model_has_a_card_from_its_run(models, method):
    card = ModelCard.load(Path(models[method], "README.md"))
    assert (card.data.pipeline_tag, card.data.language) == ("token-classification", ["en"])
    assert method in card.data.tags and "| steps | 80 |" in card.text
    assert ("yan2021unified" in card.text) == (method in ("pointer", "committee"))


def test_a_saved_pipeline_keeps_the_run_and_its_snippet_works_in_place(models, tmp_path, monkeypatch):
    poda_hf.pipeline(models["poda"]).save_pretrained(tmp_path)
    card = ModelCard.load(tmp_path / "README.md")
    assert tuple(example["text"] for example in card.data.widget) == sample_sentences()
    assert "| steps | 80 |" in card.text
    monkeypatch.chdir(tmp_path)
    exec(card.text.split("```python\n")[1].split("```")[0], scope := {})
    assert spans(scope["ner"](RECORDS[0]["text"])) == spans(RECORDS[0]["entities"])


def test_an_edited_card_is_kept_and_pushed(tagger, hub, poda):
    readme = tagger / "README.md"
    readme.write_text(edited := readme.read_text().replace("## Limits", "Made for invoices.\n\n## Limits"))
    save_card(tagger)
    assert readme.read_text() == edited and (tagger / "README.generated.md").is_file()
    assert "saved since" in poda("push", tagger, "ida/ner").err
    pushed = hub.repo("ida/ner").files()["README.md"].decode()
    assert "Made for invoices." in pushed and '"ida/ner"' in pushed and '"."' not in pushed


@pytest.mark.parametrize("content", [None, "{", "[1]"])
def test_a_model_without_a_record_of_its_run_still_gets_a_card(tagger, content):
    facts = tagger / "poda_run.json"
    facts.write_text(content) if content else facts.unlink()
    save_card(tagger)
    assert "left no record" in ModelCard.load(tagger / "README.md").text


def test_the_language_is_given_or_guessed_or_undetermined():
    dutch = [record("[Ida|PER] reist met het vliegtuig van [Leiden|LOC] naar een eiland")]
    assert data_facts(dutch, None)["language"] == ["und"]
    assert data_facts([dutch[0] | {"language": "nl"}], None)["language"] == ["nl"]
