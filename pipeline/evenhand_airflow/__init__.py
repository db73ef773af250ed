"""Operators, triggers and tasks for the DAGs. They need neither torch nor Ray.

Every task parses its DAG file anew, so whatever only some tasks need is imported where it is used.
"""
