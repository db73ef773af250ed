"""The models that an organisation audits, their registry, and what is due."""
