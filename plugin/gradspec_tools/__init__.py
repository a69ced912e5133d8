"""The commands that need the reference engine or the oracle, apart from their arguments."""
