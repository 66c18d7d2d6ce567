"""Uploading models and datasets. Only a staged folder ever leaves the machine."""
