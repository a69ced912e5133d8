"""Runs backends night after night, and keeps their history."""
