"""Suites that `evenhand analyze` fills from a user's table."""
