"""The shapes of tables and findings."""
