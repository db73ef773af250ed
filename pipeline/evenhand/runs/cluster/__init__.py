"""Runs the work that needs a model on a Ray cluster that is already up."""
