"""The shared rewrites keep a program's meaning, seen through the smallest engine that needs all."""

import numpy as np
import pytest

import gradspec
from gradspec.adapting import (
    PureExecutable,
    Refusal,
    outline_gradients,
    thread_effects,
    translating,
    unroll_places,
)
from gradspec.adapting.driver import FIRST_CAPACITY
from gradspec_backends.torch import Torch

COUNTING = """
n = data(i64)
steps = variable(i64, init=0)
assign(steps, steps + 1)
a = array(i64)
for i in range(n):
    a = array_write(a, i, i * i)
y = array_stack(a)
"""

READING = """
x = data(float[2])
s = variable(float, init=0)
r = reader(float, batches=[1, 2, 4])
assign(s, s + 100)
y = assign(s, s + read(r) * read(r))
"""


def compiled(source, *outputs):
    return Torch().compile(gradspec.parse(source, outputs))


class KeepsPlaces(PureExecutable):
    """The reference runs the pure program, `parallel_do` and all."""

    def prepare(self, program):
        return program

    def build(self, program):
        step, names = gradspec.load_backend("reference").compile(program), program.output_names

        def call(*inputs):
            outputs = step.run(dict(zip(program.inputs, inputs, strict=True)), names)
            return [outputs[name] for name in names]

        return call


def replayed(source):
    program = outline_gradients(thread_effects(gradspec.parse(source, ["dx"])).program)
    (vjp,) = (op for op in program.walk() if op.name == "vjp")
    return [op.name for op in vjp.regions[0].ops]


def test_an_array_outgrows_its_buffer_without_repeating_effects():
    step, n = compiled(COUNTING, "y"), 2 * FIRST_CAPACITY + 3
    assert step.run({"n": np.array(n)}, ["y"])["y"].tolist() == [i * i for i in range(n)]
    assert step.run({"n": np.array(2)}, ["y"])["y"].tolist() == [0, 1]
    assert step.state() == {"steps": 2}


def test_a_step_that_raises_moves_neither_state_nor_reader():
    step, feed = compiled(READING, "y"), {"x": np.zeros(2, np.float32)}
    with pytest.raises(gradspec.BadFeed, match=r"'x' is f32\[2\], but got shape \[3\]"):
        step.run({"x": np.zeros(3, np.float32)}, [])
    assert step.run(feed, ["y"]) == {"y": 102}
    with pytest.raises(gradspec.EndOfData):
        step.run(feed, [])
    assert step.state() == {"s": 102}
    step.rewind("r")
    assert step.run(feed, ["y"]) == {"y": 204}


def test_a_gradient_counts_reads_on_both_sides_of_a_write():
    source = "w = parameter(float, init=2)\na = w * w\nassign(w, 5)\ndw = grad(a + w * w, w)"
    assert compiled(source, "dw").run({}, ["dw"]) == {"dw": 2 * 2 + 2 * 5}


def test_each_place_sees_its_own_writes_across_all_sum():
    source = """
x = data(float[2])
s = variable(float, init=1)
with parallel_do(x, places=2) as xs:
    assign(s, s + sum(xs))
    y = all_sum(xs) * s
"""
    assert not any(op.regions for op in unroll_places(gradspec.parse(source, ["y"])).walk())
    step = compiled(source, "y")
    assert step.run({"x": np.float32([2, 3])}, ["y"])["y"].tolist() == [15, 20]
    assert step.state() == {"s": 3}


def test_threading_keeps_the_first_places_writes():
    source = """
x = data(float[2])
s = variable(float[2], init=[1, 2])
with parallel_do(x, places=2) as xs:
    y = assign(s, s * xs)
"""
    step = KeepsPlaces(gradspec.parse(source, ["y"]))
    assert step.run({"x": np.float32([3, 5])}, ["y"])["y"].tolist() == [3, 6, 5, 10]
    assert step.state()["s"].tolist() == [3, 6]


def test_an_array_outgrows_its_buffer_on_a_later_place():
    source = """
n = data(i64[2])
with parallel_do(n, places=2) as count:
    a = array(i64)
    for i in range(count[0]):
        a = array_write(a, i, i)
    y = sum(array_stack(a))
"""
    step, n = KeepsPlaces(gradspec.parse(source, ["y"])), FIRST_CAPACITY + 3
    assert step.run({"n": np.array([2, n])}, ["y"])["y"].tolist() == [1, sum(range(n))]


def test_a_replay_holds_the_ops_between_and_leaves_pruning_to_the_engine():
    source = "x = data(float)\nc = data(float)\nexp(x)\ndx = grad(floor(sin(x)) * cos(c), x)"
    assert replayed(source.replace("exp(x)", "unused = exp(x)")) == ["sin", "floor", "multiply"]


def test_a_replay_captures_no_grad_values_and_dropout_masks():
    source = "x = data(float)\nh = sin(x)\ndx = grad(dropout(x) + h, x, no_grad=[h])"
    assert replayed(source) == ["multiply", "add"]


def test_only_a_listed_error_is_translated():
    refusals = [Refusal(r"no rule: (\w+)", gradspec.NoGradient, r"\1 has none")]
    with pytest.raises(gradspec.NoGradient, match="cube has none"), translating(refusals):
        raise RuntimeError("no rule: cube")
    with pytest.raises(RuntimeError, match="out of memory"), translating(refusals):
        raise RuntimeError("out of memory")
