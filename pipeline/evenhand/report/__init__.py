"""Findings as people read them: an HTML page, a terminal summary and a JUnit file."""
