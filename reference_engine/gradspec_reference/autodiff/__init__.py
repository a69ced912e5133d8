"""Rewrites `grad`, `append_backward` and `minimize` into ordinary IR."""
