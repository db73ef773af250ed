"""The `transformers` back end: a model that runs in this process."""
