"""The folder's README.md: the dataset card, whose header tells `load_dataset` each config's files."""

from pathlib import Path
from typing import Any, TypeAlias

import yaml
from huggingface_hub import DatasetCard, metadata_load

from poda_hf.errors import PodaError
from poda_hf.files import open_output

Listing: TypeAlias = dict[str, dict[str, list[str]]]
"""Files by config and split."""

CARD_PATH = Path(__file__).with_name("card.md")
_MARK = "poda_dataset_version"
_VERSION = 1
_EXAMPLE = 'load_dataset("poda_ner", "conll_k10")'


def read_listing(folder: Path) -> Listing:
    """What was built here before. A folder that holds anything but such a dataset is refused."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return {}
    card = folder / "README.md"
    try:
        header = metadata_load(card) or {}
        if header[_MARK] != _VERSION:
            raise PodaError(f"{folder} was built by another version of poda-hf; choose another --output_dir")
        return {
            config["config_name"]: {entry["split"]: entry["path"] for entry in config["data_files"]}
            for config in header["configs"]
        }
    except PodaError:
        raise
    except (FileNotFoundError, NotADirectoryError, KeyError, TypeError, ValueError, yaml.YAMLError) as error:
        raise PodaError(
            f"{folder} is not a dataset that `poda dataset build` wrote, or the header of its README.md is "
            "damaged; choose another --output_dir"
        ) from error


def write_card(folder: Path, listing: Listing) -> None:
    header = {
        _MARK: _VERSION,
        "pretty_name": "PODA few-shot NER",
        "task_categories": ["token-classification"],
        "task_ids": ["named-entity-recognition"],
        "license": "other",
        "configs": _configs(listing),
    }
    with open_output(folder / "README.md") as stream:
        stream.write(_card(header, "\n" + CARD_PATH.read_text(encoding="utf-8")))


def card_for_hub(folder: Path, listing: Listing, repo_id: str) -> str:
    """The folder's card, with any edits, for these configs under that name."""
    path = folder / "README.md"
    text = DatasetCard.load(path).text.replace(
        _EXAMPLE, f'load_dataset("{repo_id}", "{next(iter(listing))}")'
    )
    return _card({**(metadata_load(path) or {}), "configs": _configs(listing)}, text)


def files_of(listing: Listing) -> set[str]:
    return {file for splits in listing.values() for files in splits.values() for file in files}


def _card(header: dict[str, Any], text: str) -> str:
    return f"---\n{yaml.safe_dump(header, sort_keys=False)}---\n{text}"


def _configs(listing: Listing) -> list[dict[str, Any]]:
    return [
        {
            "config_name": name,
            "data_files": [{"split": split, "path": files} for split, files in splits.items()],
        }
        for name, splits in listing.items()
    ]
