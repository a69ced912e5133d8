"""The process that holds a backend: it takes jobs from a channel, and reports what it observes.

It runs in the engine's own interpreter, so this package needs only the standard library and NumPy.
"""
