"""Saves a backbone's shape and tokenizer with random weights, to time what does not depend on them."""

import argparse
import json

import transformers
from transformers import AutoConfig, AutoTokenizer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backbone")
    parser.add_argument("folder")
    parser.add_argument("--config", type=json.loads, default={}, help="settings to change, as JSON")
    args = parser.parse_args()

    transformers.set_seed(0)
    config = AutoConfig.from_pretrained(args.backbone, **args.config)
    getattr(transformers, config.architectures[0])(config).save_pretrained(args.folder)
    AutoTokenizer.from_pretrained(args.backbone).save_pretrained(args.folder)


if __name__ == "__main__":
    main()
