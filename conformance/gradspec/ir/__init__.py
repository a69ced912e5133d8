"""The IR, and what can be derived from it."""
