"""The shared walker runs what its table covers, and declines the rest."""

import numpy as np
import pytest

import gradspec
from gradspec.walker import Walker, fed_arrays
from language.programs import lower


class Interpreter(Walker):
    ops = {  # noqa: RUF012
        "constant": lambda value: value,
        "negative": lambda x: -x,
        "concat": lambda arrays, axis: np.concatenate(arrays, axis),
        "clip": lambda x, low, high: np.clip(x, low, high),
        "sum": lambda x, axis: x.sum(axis),
        "max": lambda x, **attrs: x.max(**attrs),
    }

    def lower_if(self, op):
        [taken] = self.get(op.operands)
        return self.block(op.regions[0 if taken else 1])


def run(source):
    program = lower(source, "y")
    Interpreter.check(program)
    walker = Interpreter(program)
    walker.bind(program.inputs["x"], np.array([1.0, 4.0]))
    walker.bind(program.inputs["c"], False)
    return walker.block(program.body)[0].tolist()


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("y = concat([x, -x, [7]])", [1, 4, -1, -4, 7]),
        ("y = clip(x, max=2)", [1, 2]),
        ("y = clip(x, min=2)", [2, 4]),
        ("if c: y = x\nelse: y = -x", [-1, -4]),
        ("w = parameter(float, init=0)\ny = x", [1, 4]),
        ("y = max(x, keepdims=True)", [4]),
        # The entry lacks `keepdims`, which has its default.
        ("y = sum(x)", 5),
        ("y = sum(x, keepdims=False)", 5),
    ],
)
def test_walker_runs(source, expected):
    assert run(source) == expected


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("y = exp(x)", "no lowering for op exp"),
        ("y = x\nif c: y = exp(x)", "no lowering for op exp"),
        ("y = x\nwhile c: y = -y", "no lowering for op while"),
        ("y = sum(x, keepdims=True)", "no lowering for attribute keepdims of op sum"),
    ],
)
def test_walker_declines(source, reason):
    with pytest.raises(gradspec.Unsupported, match=reason):
        run(source)


def test_walker_declines_without_a_check_too():
    program = lower("y = exp(x)")
    with pytest.raises(gradspec.Unsupported, match="op exp"):
        Interpreter(program).block(program.body)


def test_ragged_feed_gives_rows_and_lengths():
    program = gradspec.parse("s = data(float[None], ragged=True)")
    arrays = fed_arrays(program, {"s": gradspec.Ragged(np.ones(3), np.array([1, 2]))})
    assert arrays[program.inputs["s"]].tolist() == [1, 1, 1]
    assert arrays[program.lengths["s"]].tolist() == [1, 2]
