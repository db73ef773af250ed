"""Pure functions from arrays to estimates and verdicts. `docs/verdicts.md` gives the method."""
