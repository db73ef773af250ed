"""A model run by vLLM's offline engine."""
