"""Tiny random backbones with real tokenizers, and a few records to train them on."""

import json
import os
import subprocess
import sys
from pathlib import Path

import regex

ROOT = Path(__file__).parents[1]

_T5 = {"d_model": 64, "d_kv": 16, "d_ff": 64, "num_layers": 2, "num_heads": 4, "decoder_start_token_id": 0}
_BERT = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 4}
_BART = {"d_model": 64} | {
    f"{side}_{name}": value
    for side in ("encoder", "decoder")
    for name, value in {"layers": 1, "attention_heads": 4, "ffn_dim": 64}.items()
}
# For each name: the model type, its settings, and whose tokenizer it borrows.
BACKBONES = {
    "t5": ("t5", _T5, "google-t5/t5-small"),
    "flan": (
        "t5",
        _T5 | {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False},
        "google-t5/t5-small",
    ),
    "mt5": ("mt5", _T5, "google-t5/t5-small"),
    "bart": ("bart", _BART, "facebook/bart-base"),
    "roberta": ("roberta", _BERT, "FacebookAI/roberta-base"),
    "masked": ("roberta", _BERT, "FacebookAI/roberta-base"),
    "rembert": ("rembert", _BERT | {"input_embedding_size": 16}, "google-bert/bert-base-cased"),
}
BACKBONE_OF = {"poda": "t5", "pointer": "bart", "template_free": "t5", "tagger": "roberta"}


def record(marked):
    """From `[Ida|PER] left [[Leeds|LOC] Bank|ORG]`."""
    text, entities, starts = "", [], []
    for piece in regex.split(r"(\[|\|[^\]|]+\])", marked):
        if piece == "[":
            starts.append(len(text))
        elif piece.startswith("|"):
            entities.append({"start": starts.pop(), "end": len(text), "label": piece[1:-1]})
        else:
            text += piece
    return {"text": text, "entities": sorted(entities, key=lambda e: (e["start"], -e["end"]))}


RECORDS = [
    record("[Ida|PER] left [Leeds|LOC] ."),
    record("[Tom Reed|PER] met [Ida|PER] in [New York|LOC] ."),
    record("It rained all day ."),
    record("[Oslo|LOC] is far from [Leeds|LOC] ."),
]
NESTED = [
    record("[Bank of [Leeds|LOC]|ORG] hired [Ida|PER] ."),
    record("[Tom|PER] left [[Oslo|LOC] Rail|ORG] ."),
]


def spans(entities):
    return sorted((e["start"], e["end"], e.get("label", e.get("entity_group"))) for e in entities)


def write_records(path, records):
    path.write_text("".join(json.dumps(row) + "\n" for row in records), encoding="utf-8")
    return path


def save_backbone(name, folder):
    import torch
    from transformers import AutoConfig, AutoModel, AutoModelForMaskedLM, AutoModelForSeq2SeqLM, AutoTokenizer

    model_type, settings, source = BACKBONES[name]
    tokenizer = AutoTokenizer.from_pretrained(source)
    config = AutoConfig.for_model(model_type, vocab_size=len(tokenizer), **settings)
    torch.manual_seed(0)
    encoder = AutoModelForMaskedLM if name == "masked" else AutoModel
    model = (AutoModelForSeq2SeqLM if config.is_encoder_decoder else encoder).from_config(config)
    if name in ("flan", "mt5"):
        model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.lm_head.weight) / 8)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def launch_two_ranks(*arguments):
    """`--cpu` would start one rank; `--multi_gpu` starts two, which talk over gloo when there is no GPU."""
    launcher = [
        "-m",
        "accelerate.commands.launch",
        "--multi_gpu",
        "--num_processes",
        "2",
        "--main_process_port",
        "0",
    ]
    environment = os.environ | {
        "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
        "CUDA_VISIBLE_DEVICES": "",
        "PYTHONPATH": str(ROOT),
    }
    done = subprocess.run(
        [sys.executable, *launcher, *map(str, arguments)],
        env=environment,
        capture_output=True,
        text=True,
        timeout=400,
    )
    assert done.returncode == 0, done.stderr[-4000:]
    return done.stdout


QUICK = {"max_steps": 2, "bf16": False, "use_cpu": True, "save_strategy": "no", "disable_tqdm": True}
BY_HEART = QUICK | {
    "max_steps": 80,
    "per_device_train_batch_size": 4,
    "lora_rank": 0,
    "learning_rate": 1e-2,
    "dropout": 0.0,
    "num_orders": 0,
    "swap_share": 0,
    "crop_share": 0,
    "respell_share": 0,
    "cohesion": 0,
    "capitals_share": 0,
    "list_share": 0,
}


def flags(settings):
    return [
        f"--{key}={json.dumps(value) if isinstance(value, dict) else value}"
        for key, value in settings.items()
    ]
