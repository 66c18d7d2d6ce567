"""What a run's arguments say about its card and its repo."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from poda_hf import __version__
from poda_hf.errors import PodaError
from poda_hf.hub.repos import Destination
from poda_hf.models.facts import RunFacts, data_facts, hub_id
from poda_hf.spans import Record
from poda_hf.trainers.arguments import PodaTrainingArguments

# Named one by one: other arguments hold paths and tokens.
_SETTINGS = (
    "lora_rank",
    "learning_rate",
    "warmup_steps",
    "weight_decay",
    "dropout",
    "bf16",
    "seed",
    "swap_share",
    "crop_share",
    "capitals_share",
    "list_share",
    "lookalike_share",
)
_ORDER_SETTINGS = ("num_orders", "use_instruction", "left_to_right_share")
_METHOD_SETTINGS = {
    "poda": (*_ORDER_SETTINGS, "target_format"),
    "pointer": _ORDER_SETTINGS,
    "template_free": ("label_words", "alignment"),
    "tagger": ("label_all_pieces", "cohesion", "respell_share"),
}


def facts_of(args: PodaTrainingArguments, backbone: str, records: Sequence[Record]) -> RunFacts:
    settings = {name: getattr(args, name) for name in (*_SETTINGS, *_METHOD_SETTINGS[args.method])}
    settings["batch_size"] = args.train_batch_size * args.gradient_accumulation_steps * args.world_size
    return RunFacts(
        method=args.method,
        backbone=hub_id(backbone),
        settings={name: value for name, value in settings.items() if value is not None},
        versions={"poda-hf": __version__} | {name: version(name) for name in ("transformers", "torch")},
        **data_facts(records, args.language),
    )


def destination_of(
    args: PodaTrainingArguments,
    *,
    token: str | None = None,
    revision: str | None = None,
    private: bool | None = None,
) -> Destination:
    """As in the stock trainer, the repo is by default named after output_dir."""
    return Destination(
        args.hub_model_id or Path(args.output_dir).resolve().name,
        public=(args.hub_private_repo if private is None else private) is False,
        revision=revision or args.hub_revision,
        token=token or args.hub_token,
    )


def checked_destination(args: PodaTrainingArguments) -> Destination:
    """Before training. It creates nothing on the Hub."""
    if args.hub_adapter_only and not args.lora_rank:
        raise PodaError("hub_adapter_only needs an adapter, and lora_rank is 0")
    destination = destination_of(args).resolved()
    destination.check_access()
    return destination
