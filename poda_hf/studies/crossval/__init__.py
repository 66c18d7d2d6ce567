"""Scoring a method on labelled data alone: every text is predicted by a model that never saw it."""
