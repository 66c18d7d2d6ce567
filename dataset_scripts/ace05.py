"""Builds every ACE-2005 config from a licence holder's --train_file, --eval_file and --test_file."""

import sys

from poda_hf.cli import main

if __name__ == "__main__":
    main(["dataset", "build", "ace05", *sys.argv[1:]])
