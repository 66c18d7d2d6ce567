"""Each module is a command that runs the product and its peers in turn: `python -m benchmarks.decode --help`."""
