"""Validates a run's tables with Great Expectations."""
