"""Operators, triggers and hooks for the DAGs. They need neither torch nor Ray."""
