"""One module for each kind of audit, and what they share: corpora, checks and their wording."""
