"""The ways in which a sample's inputs can be made smaller and plainer."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from gradspec import Ragged
from gradspec.errors import LoadError
from gradspec.ir.types import Array, Type
from gradspec_tools.fuzz.sample import Sample, as_written, rows_of, with_rows
from gradspec_tools.fuzz.syntax import (
    Changes,
    TypedTree,
    assignment,
    bound_by,
    callee,
    changed,
    expression,
    name_nodes,
)
from gradspec_tools.fuzz.watching import Watch


def refitted(sample: Sample, before: Sample) -> Sample:
    """The sample, with the feeds cut to fit each input whose declaration has changed."""
    old, new = before.program, sample.program
    edited = {
        name: (value.type, name in new.lengths)
        for name, value in new.inputs.items()
        if name in old.inputs
        and (value.type, name in new.lengths) != (old.inputs[name].type, name in old.lengths)
    }
    if not edited:
        return sample
    steps = (
        step.feeding({name: _fitted(step.feed[name], *edited[name]) for name in edited})
        for step in sample.steps
    )
    return replace(sample, steps=tuple(steps))


def _fitted(fed: Array | Ragged, type: Type, is_ragged: bool) -> Array | Ragged:
    rows = rows_of(fed)
    if rows.ndim == type.rank:
        rows = rows[(*(slice(size) for size in type.shape), ...)]
    if not type.admits(rows.shape):
        rows = np.resize(rows, [2 if size is None else size for size in type.shape])
    return with_rows(fed, rows) if is_ragged else rows


def smaller_sizes(source: TypedTree) -> Iterator[Changes]:
    """One size shrinks wherever it stands, since the shapes that share it must go on fitting."""
    sizes = {size for type in source.types.values() for size in type.shape if size}
    for size in sorted(sizes, reverse=True):
        for smaller in (n for n in dict.fromkeys([1, 2, size // 2]) if 0 < n < size):
            changes: dict[ast.AST, ast.AST | Sequence[ast.AST]] = {}
            for node in ast.walk(source.tree):
                if isinstance(node, ast.Constant) and type(node.value) is int:
                    changes |= {node: ast.Constant(smaller)} if node.value == size else {}
                elif isinstance(node, ast.keyword) and node.arg in ("init", "batches"):
                    changes |= _shortened(node.value, size, smaller)
            yield changes


def _shortened(literal: ast.expr, size: int, smaller: int) -> Changes:
    lists = (node for node in ast.walk(literal) if isinstance(node, ast.List))
    return {item: [] for node in lists if len(node.elts) == size for item in node.elts[smaller:]}


def fewer_rows(sample: Sample) -> Iterator[Sample]:
    """The inputs of a step that have equally many dynamic rows lose all but the first few."""
    dynamic = [name for name, x in sample.program.inputs.items() if x.type.shape[:1] == (None,)]
    for index, step in enumerate(sample.steps):
        counts = {name: _count(step.feed[name]) for name in dynamic}
        for count in sorted(set(counts.values())):
            for fewer in (n for n in dict.fromkeys([1, 2, count - 1]) if 0 < n < count):
                cut = {k: _first(step.feed[k], fewer) for k in dynamic if counts[k] == count}
                yield _feeding(sample, index, cut)


def _count(fed: Array | Ragged) -> int:
    return len(np.atleast_1d(fed.lengths if isinstance(fed, Ragged) else fed))


def _first(fed: Array | Ragged, count: int) -> Array | Ragged:
    if isinstance(fed, Ragged):
        return Ragged(fed.values[: fed.lengths[:count].sum()], fed.lengths[:count])
    return fed[:count]


def plainer_feeds(sample: Sample) -> Iterator[Sample]:
    """Small whole numbers of the same signs, with which a reader can follow the arithmetic."""
    for index, step in enumerate(sample.steps):
        for offset, name in enumerate(sample.program.inputs):
            x = rows_of(step.feed[name])
            if x.dtype == float and np.isfinite(x).all():
                counting = np.arange(x.size).reshape(x.shape) % 8 + 2 + offset % 2
                for plain in counting, np.ceil(np.abs(x) * 2) / 2:
                    fed = with_rows(step.feed[name], np.sign(x) * plain)
                    yield _feeding(sample, index, {name: fed})


def _feeding(sample: Sample, index: int, arrays: dict[str, Array | Ragged]) -> Sample:
    steps = list(sample.steps)
    steps[index] = steps[index].feeding(arrays)
    return replace(sample, steps=tuple(steps))


def values_as_inputs(sample: Sample) -> Iterator[Sample]:
    """A top-level statement gives way to inputs, which are fed what the oracle computed for it.

    This cuts off the layers of a model that come before its fault, and keeps the numbers.
    """
    source = TypedTree(sample)
    body, checked = source.tree.body, sample.program.output_names
    for index in reversed(range(len(body))):
        node = body[index]
        read = {*checked, *(name.id for name in name_nodes(*body[index + 1 :]))}
        names = [name for name in bound_by(node) if name in read]
        is_input = isinstance(node, ast.Assign) and callee(node.value) == "data"
        if names and not is_input and not isinstance(node, ast.FunctionDef):
            yield from _with_inputs(sample, source, node, names)


def _with_inputs(
    sample: Sample, source: TypedTree, node: ast.stmt, names: list[str]
) -> Iterator[Sample]:
    probes = {f"probed_{name}": name for name in names}
    copies = [assignment(probe, expression(name)) for probe, name in probes.items()]
    probing = Sample(
        ast.unparse(changed(source.tree, {node: [node, *copies]})),
        sample.dtype,
        tuple(replace(step, fetch=tuple(probes)) for step in sample.steps),
    )
    try:
        seen = Watch().run(probing.job)
    except LoadError:  # It binds an array, or a name that has no value after it.
        return
    if seen.failure or any(step.raised for step in seen.steps):
        return
    data, outputs = expression("data"), probing.program.outputs
    declarations = [
        assignment(name, ast.Call(data, [source.spelling(outputs[probe].type)], []))
        for probe, name in probes.items()
    ]
    steps = (
        step.feeding({probes[probe]: as_written(np.asarray(x)) for probe, x in got.fetch.items()})
        for step, got in zip(sample.steps, seen.steps, strict=True)
    )
    yield Sample(
        ast.unparse(changed(source.tree, {node: declarations})), sample.dtype, tuple(steps)
    )
