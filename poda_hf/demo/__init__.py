"""A page on which to try a model. Gradio is an optional extra, and `finder` does without it."""
