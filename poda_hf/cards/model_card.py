"""A model's card: the header that the Hub reads, and the page that people read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCardData
from jinja2 import Environment, PackageLoader, StrictUndefined

from poda_hf import __version__
from poda_hf.cards.examples import sample_sentences
from poda_hf.cards.markup import Markup, as_python, as_text, front_matter, highlighted
from poda_hf.cards.readme import write_readme
from poda_hf.models.config import ModelConfig, TaggerConfig, load_config
from poda_hf.models.facts import UNKNOWN_LANGUAGE, RunFacts
from poda_hf.spans import Record

_TASK = "token-classification"
_METRICS = {"f1": "F1", "precision": "Precision", "recall": "Recall", "macro_f1": "Macro F1"}


@dataclass(frozen=True)
class Home:
    """Where a card's model is to be found. The default is the card's own folder."""

    repo_id: str | None = None
    revision: str | None = None
    wheel: str | None = None
    adapter_only: bool = False


def is_stock(config: ModelConfig, *, adapter_only: bool) -> bool:
    """Whether the stock token-classification pipeline can serve it. That reads one layer of tags."""
    return isinstance(config, TaggerConfig) and config.layers == 1 and not adapter_only


def save_card(folder: str | Path, examples: Sequence[Record] = ()) -> None:
    """For the model that is saved in `folder`."""
    folder = Path(folder)
    write_readme(folder, model_card(load_config(folder), RunFacts.load(folder), examples, Home()))


def model_card(config: ModelConfig, facts: RunFacts, examples: Sequence[Record], home: Home) -> str:
    sentences = [example["text"] for example in examples]
    sources = [facts, facts.teacher] if facts.teacher else [facts]
    body = _render(
        "model_card",
        config=config,
        facts=facts,
        home=home,
        methods={config.method, *(model.method for source in sources for model in source.models())},
        backbones=_backbones(facts),
        usage=Markup(usage(config, sentences, home)),
        examples=examples,
        from_sample=set(sentences) <= set(sample_sentences()),
    )
    return front_matter(_header(config, facts, examples, home)) + body


def usage(config: ModelConfig, sentences: Sequence[str] | None, home: Home) -> str:
    """The one part of a card that depends on where the model is."""
    return _render(
        "usage",
        config=config,
        home=home,
        stock=is_stock(config, adapter_only=home.adapter_only),
        aggregation=_aggregation(config),
        sentence=(sentences or sample_sentences())[0],
        version=__version__,
    )


def _header(config: ModelConfig, facts: RunFacts, examples: Sequence[Record], home: Home) -> dict[str, Any]:
    stock, backbones = is_stock(config, adapter_only=home.adapter_only), _backbones(facts)
    tags = ["ner", "named-entity-recognition", "few-shot", "poda-hf", config.method]
    tags += ["text2text-generation"] if config.method in ("poda", "template_free") else []
    card = ModelCardData(
        base_model=backbones[0] if len(backbones) == 1 else backbones or None,
        base_model_relation=("adapter" if home.adapter_only else "finetune") if backbones else None,
        language=facts.language or [UNKNOWN_LANGUAGE],
        library_name="transformers" if stock else "poda-hf",
        pipeline_tag=_TASK,
        tags=tags,
        inference={"parameters": {"aggregation_strategy": _aggregation(config)}} if stock else None,
        widget=[{"text": one["text"], "output": _widget_output(one)} for one in examples] or None,
        model_name=(home.repo_id or f"poda-hf {config.method}") if facts.scores else None,
        eval_results=_results(facts) or None,
    )
    return card.to_dict()


def _backbones(facts: RunFacts) -> list[str]:
    return list(dict.fromkeys(model.backbone for model in facts.models() if model.backbone))


def _aggregation(config: ModelConfig) -> str:
    return "simple" if getattr(config, "all_pieces", True) else "first"


def _results(facts: RunFacts) -> list[EvalResult]:
    return [
        EvalResult(
            task_type=_TASK,
            task_name="Named Entity Recognition",
            dataset_type=facts.eval_name or "custom",
            dataset_name=facts.eval_name or "The author's evaluation set",
            metric_type=metric,
            metric_name=name,
            metric_value=round(facts.scores[metric], 4),
        )
        for metric, name in _METRICS.items()
        if facts.scores
    ]


def _widget_output(example: Record) -> Any:
    """The Hub's static outputs have no spans, so a label names its mention too."""
    found = [
        {
            "label": f"{example['text'][entity['start'] : entity['end']]} ({entity['label']})",
            "score": round(float(entity["score"]), 3),
        }
        for entity in example["entities"]
    ]
    return found or {"text": "No entities"}


def _render(template: str, **values: Any) -> str:
    return _environment().get_template(f"{template}.jinja").render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("poda_hf.cards"),
        finalize=as_text,  # Every value is text, unless it is Markup.
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"python": as_python, "highlighted": highlighted, "verbatim": Markup}
    return environment
