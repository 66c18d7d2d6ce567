"""Builds every CoNLL-2003 config. Takes the flags of `poda dataset build`."""

import sys

from poda_hf.cli import main

if __name__ == "__main__":
    main(["dataset", "build", "conll", *sys.argv[1:]])
