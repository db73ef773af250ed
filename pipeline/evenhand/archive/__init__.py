"""Publishes runs to an append-only archive."""
