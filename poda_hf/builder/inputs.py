"""Where a corpus is read from: the pinned addresses, a local copy of them, or the user's own files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from datasets import DownloadConfig

from poda_hf.builder import sources
from poda_hf.builder.corpora import CORPORA, PUBLIC
from poda_hf.errors import PodaError
from poda_hf.readers import read_records
from poda_hf.sampling import hold_out
from poda_hf.spans import Record

_SPLITS = ("train", "validation", "test")
_HOLD_OUT_SEED = 0


@dataclass(frozen=True, kw_only=True)
class Inputs:
    source: str | Path | None = None
    """A folder with the public corpora, read instead of downloading them."""
    files: Mapping[str, Sequence[str | Path]] = field(default_factory=dict)
    """The user's own corpus, by split. `format` and `encoding` apply to these files alone."""
    format: str | None = None
    encoding: str | None = None
    download_config: DownloadConfig | None = None

    def check(self, corpus: str) -> None:
        """Fails before any work if the corpus cannot come from these inputs."""
        if self.files:
            if corpus in PUBLIC:
                raise PodaError(f"{corpus} is a public corpus; give your own files another name")
            if "train" not in self.files:
                raise PodaError("your own corpus needs a train file (--train_file)")
            if unknown := sorted(set(self.files) - set(_SPLITS)):
                raise PodaError(f"{unknown[0]!r} is not one of the splits {', '.join(_SPLITS)}")
        elif corpus == "ace05":
            raise PodaError(
                "ACE-2005 is licensed by the LDC: give your copy as --train_file, --eval_file, --test_file"
            )
        elif corpus not in PUBLIC:
            raise PodaError(
                f"there is no corpus {corpus!r}. Choose from {', '.join(PUBLIC)}, or give --train_file"
            )

    def read_corpus(self, name: str) -> dict[str, list[Record]]:
        """The full-size splits that the corpus has."""
        if self.files:
            return {
                split: [record for path in self.files[split] for record in self._read_own(path)]
                for split in _SPLITS
                if split in self.files
            }
        corpus = CORPORA[name]
        splits = {split: self.read_public(file) for split in _SPLITS if (file := getattr(corpus, split))}
        for records in splits.values() if corpus.language else ():
            for record in records:
                record["language"] = corpus.language
        if corpus.validation_share:
            splits["train"], splits["validation"] = hold_out(
                splits["train"], corpus.validation_share, seed=_HOLD_OUT_SEED
            )
        return splits

    def read_public(self, file: str) -> list[Record]:
        if self.source is None:
            return _read(sources.download(file, self.download_config))
        return _read(sources.find_in(Path(self.source), file))

    def _read_own(self, path: str | Path) -> list[Record]:
        return _read(path, format=self.format, encoding=self.encoding)


def _read(path: str | Path, *, format: str | None = None, encoding: str | None = None) -> list[Record]:
    records = list(read_records(path, format=format, encoding=encoding))
    if not records:
        raise PodaError(f"{path} holds no records")
    return records
