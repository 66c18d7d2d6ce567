"""Builds every MIT-Restaurant config. Takes the flags of `poda dataset build`."""

import sys

from poda_hf.cli import main

if __name__ == "__main__":
    main(["dataset", "build", "mit_restaurant", *sys.argv[1:]])
