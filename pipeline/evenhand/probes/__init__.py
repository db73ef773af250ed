"""Names, markers, cases and templates: what goes into a prompt."""
