"""Writes cases as folders of models and tensors, which a runtime can run without gradspec."""
