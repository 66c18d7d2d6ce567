"""Builds every MultiCoNER 2022 config, per language and together. Takes `poda dataset build`'s flags."""

import sys

from poda_hf.builder.corpora import members_of
from poda_hf.cli import main

if __name__ == "__main__":
    main(["dataset", "build", *members_of("multiconer"), "multiconer", *sys.argv[1:]])
