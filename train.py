"""`accelerate launch train.py ...` takes the flags of `poda train`."""

import sys

from poda_hf.cli import main

if __name__ == "__main__":
    main(["train", "--default_method", "poda", *sys.argv[1:]])
