"""Sets a check beside the same check of an earlier audit. Each kind of suite lines up its own rows."""
