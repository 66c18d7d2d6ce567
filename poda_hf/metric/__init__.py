"""The `evaluate` module. Load it with `evaluate.load(poda_hf.METRIC_PATH)`."""
