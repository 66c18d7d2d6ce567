"""Writes the parquet folder that stock `load_dataset` reads."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq
from datasets import Features
from tqdm import tqdm

from poda_hf.builder.card import Listing, files_of, read_listing, write_card
from poda_hf.builder.configs import Config
from poda_hf.builder.corpora import PUBLIC, members_of
from poda_hf.builder.inputs import Inputs
from poda_hf.builder.sources import sha256_of
from poda_hf.builder.splits import CorpusSplits, PairOptions, Part

_ROWS_PER_GROUP = 10_000


def build(
    names: Sequence[str] = (),
    *,
    output_dir: str | Path = "poda_ner",
    inputs: Inputs | None = None,
    pair_options: PairOptions | None = None,
) -> dict[str, dict[str, int]]:
    """Adds configs, or whole corpora, to the folder, and returns their row counts by split.

    Without names it builds every public corpus, or the user's own files under the name `custom`.
    """
    inputs = inputs or Inputs()
    names = names or (["custom"] if inputs.files else PUBLIC)
    configs = list(dict.fromkeys(config for name in names for config in Config.select(name)))
    for config in configs:
        inputs.check(config.corpus)
    folder = Path(output_dir).resolve()
    read_listing(folder)  # Refuses someone else's folder before the work, not after it.

    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as staging:
        built = _write_configs(configs, Path(staging), inputs, pair_options or PairOptions())
        _move_in(built, Path(staging), folder)
    return {
        name: {
            split: sum(pq.read_metadata(folder / file).num_rows for file in files)
            for split, files in splits.items()
        }
        for name, splits in built.items()
    }


def _write_configs(
    configs: list[Config], staging: Path, inputs: Inputs, pair_options: PairOptions
) -> Listing:
    built: Listing = {config.name: {} for config in configs}
    # Sorted, so that a union's members come in one order whatever else is built.
    members = sorted({member for config in configs for member in members_of(config.corpus)})
    for member in tqdm(members, desc="Building", unit="corpus", disable=None):
        corpus = CorpusSplits(member, inputs, pair_options)
        written: dict[tuple[str, str], str] = {}
        for config in configs:
            if member not in members_of(config.corpus):
                continue
            for split, parts in corpus.parts(config).items():
                for part in parts:
                    if (key := (part.name, part.view)) not in written:
                        written[key] = _write_part(corpus, part, corpus.features(config), staging)
                    built[config.name].setdefault(split, []).append(written[key])
    return built


def _write_part(corpus: CorpusSplits, part: Part, features: Features, staging: Path) -> str:
    partial, schema, rows = staging / "partial", features.arrow_schema, corpus.rows(part)
    with pq.ParquetWriter(partial, schema, compression="zstd") as writer:
        while group := list(islice(rows, _ROWS_PER_GROUP)):
            writer.write_table(pa.Table.from_pylist(group, schema))
    # `load_dataset` caches a local folder by its files' names, so new rows need a new name.
    file = f"data/{corpus.name}/{part.name}-{part.view}-{sha256_of(partial)[:12]}.parquet"
    (staging / file).parent.mkdir(parents=True, exist_ok=True)
    partial.replace(staging / file)
    return file


def _move_in(built: Listing, staging: Path, folder: Path) -> None:
    """Replacing the card is the one step that changes what loads. Nothing is deleted before it."""
    earlier = read_listing(folder)
    if not earlier:
        write_card(folder, {})  # Claims the folder, so that a build cut short here can be run again.
    for file in files_of(built):
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (staging / file).replace(folder / file)
    listing = earlier | built
    write_card(folder, listing)
    superseded = files_of(earlier) - files_of(listing)
    for path in folder.glob("data/*/*.parquet"):
        if path.relative_to(folder).as_posix() in superseded:
            path.unlink()
