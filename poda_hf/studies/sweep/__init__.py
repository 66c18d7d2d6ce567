"""A grid of experiments: its recipe, its runs, their results, and the tables and plots made of them."""
