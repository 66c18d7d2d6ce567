"""Builds every WNUT-17 config. Takes the flags of `poda dataset build`."""

import sys

from poda_hf.cli import main

if __name__ == "__main__":
    main(["dataset", "build", "wnut17", *sys.argv[1:]])
