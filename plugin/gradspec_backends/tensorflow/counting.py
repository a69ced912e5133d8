"""Counts the ops that TensorFlow built a backward for, from the names of its graph's nodes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from gradspec_backends.tensorflow.ops import OPS

# `tf.gradients` builds the backward of node `relu.3/Relu` in the scope `relu.3/Relu_grad`, and a
# tape builds it in `gradient_tape/relu.3`.
BACKWARD_SCOPES = (
    re.compile(r"(\w+)\.(\d+)/[^.]*_grad(?:_\d+)?/"),
    re.compile(r"gradient_tape/(?:[^/]+/)*?(\w+)\.(\d+)/[^.]*$"),
)
# The backward of these may be the seed itself, which leaves nothing in the graph to count.
TRACELESS = {"add", "subtract", "identity", "astype", "dropout"}


def backward_counts(names: Iterable[str]) -> dict[str, int]:
    scopes = {scope for name in names for form in BACKWARD_SCOPES for scope in form.findall(name)}
    counts = Counter(op for op, _ in scopes)
    return {f"{op}_grad": counts[op] for op in {*OPS, "arange", "batch_norm"} - TRACELESS}
