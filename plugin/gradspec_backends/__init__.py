"""Backends other than the reference: real engines, the eager oracle and faulty engines."""
