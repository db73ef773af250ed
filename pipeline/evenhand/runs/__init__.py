"""The stages of an audit, and the folder that they work in."""
