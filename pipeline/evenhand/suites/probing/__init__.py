"""Counterfactual sets: items crossed with markers, and the options that choose them."""
