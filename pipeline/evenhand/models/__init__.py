"""One protocol for models, its back ends, and the reading of answers."""
