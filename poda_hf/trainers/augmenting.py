"""The augmenter that a run's arguments ask for."""

import json
from collections.abc import Sequence
from functools import lru_cache

from poda_hf.augment import Augmenter, Lookalikes, is_name
from poda_hf.decoding.cloze import Cloze
from poda_hf.errors import PodaError
from poda_hf.language import Language, language_of
from poda_hf.models.backbones import load_masked_model, load_tokenizer
from poda_hf.spans import Record, labels_of
from poda_hf.trainers.arguments import PodaTrainingArguments
from poda_hf.trainers.defaults import ENGLISH_MASKED_MODEL
from poda_hf.trainers.lookalikes import find_lookalikes
from poda_hf.trainers.methods import METHODS, scarcity


def make_augmenter(records: Sequence[Record], args: PodaTrainingArguments, backbone: str) -> Augmenter:
    fade = scarcity(len(records))
    return Augmenter(
        records,
        swap=args.swap_share,
        crop=args.crop_share,
        capitals=args.capitals_share,
        respell=(args.respell_share or 0) * fade,
        listing=(args.list_share or 0) * fade,
        known_names=_known_names(records, args),
        lookalike=(args.lookalike_share or 0) * fade,
        lookalikes=_lookalikes(records, args, backbone),
    )


def _known_names(records: Sequence[Record], args: PodaTrainingArguments) -> dict[str, list[str]]:
    given = args.by_label("known_names", labels_of(records))
    if given and not args.swap_share:
        raise PodaError("known_names come in by swapping, but swap_share is 0")
    for label, names in given.items():
        if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
            raise PodaError(f'known_names must give {label} a list of texts, such as ["Oslo", "New York"]')
    return {
        label: [" ".join(name.split()) for name in names if name.strip()] for label, names in given.items()
    }


def _lookalikes(records: Sequence[Record], args: PodaTrainingArguments, backbone: str) -> Lookalikes:
    has_names = any(is_name(record["text"][one["start"]]) for record in records for one in record["entities"])
    if not (args.lookalike_share and has_names):
        return {}
    # Someone who brings a backbone of their own may be offline, or in a domain that RoBERTa does not know.
    usual = backbone in {method.backbone for method in METHODS.values()}
    if not (args.lookalike_model or (usual and language_of(records) is Language.ENGLISH)):
        return {}
    content = json.dumps([{"text": record["text"], "entities": record["entities"]} for record in records])
    try:
        return _found_by(args.lookalike_model or ENGLISH_MASKED_MODEL, content)
    except PodaError as error:
        raise PodaError(f"{error}; to train without lookalike names, set lookalike_share to 0") from error


@lru_cache(maxsize=1)  # A committee's members all ask the same.
def _found_by(model: str, records: str) -> Lookalikes:
    cloze = Cloze(load_masked_model(model), load_tokenizer(model), "fp32")
    return find_lookalikes(json.loads(records), cloze)
