"""Finds faults that nobody wrote a case for.

A sample flows one way: `generate` writes it, `referee` judges a backend on it, `shrink` cuts a
failing one down, and `case_text` saves it. `campaign` is the loop around them.
"""
