"""Forward mode is the transpose of every rule, and `recompute` keeps only what enters it."""

import gc
from dataclasses import replace

import numpy as np
import pytest
import torch

import gradspec
from gradspec_reference import Reference, lower_gradients
from gradspec_reference.engine import ENGINE
from gradspec_reference.passes.recomputation import defer_saved_values
from reference.test_finite_differences import PROGRAMS, derivatives_program


def run(source, feed, *outputs, **options):
    step = Reference(verify=True, **options).compile(gradspec.parse(source, outputs, "f64"))
    return step.run({name: np.float64(value) for name, value in feed.items()}, outputs), step


@pytest.mark.parametrize("name", [name for name in PROGRAMS if "custom" not in name])
def test_forward_mode_agrees_with_reverse_mode_in_every_nesting(name):
    program, shapes = derivatives_program(name, {"A": 3, "B": 2, "C": 1}, dynamic=len(name) % 2)
    xs, vs = ", ".join(shapes), ", ".join(f"v{x}" for x in shapes)
    source = f"""{program.source.partition("d2 = ")[0]}
d2 = {" + ".join(f"sum(g{x} * v{x})" for x in shapes)}
forward = jvp(d0, [{xs}], [{vs}])
twice, over_reverse = jvp([forward, d1], [{xs}], [{vs}])
under_reverse = sum(grad(forward, x) * vx)
of_x = sum(gx * vx)"""
    draw = np.random.RandomState(0)
    feed = {p + x: draw.uniform(0.5, 1.5, shapes[x]) for x in shapes for p in ("", "v")}
    feed["r"] = gradspec.Ragged(draw.uniform(0.5, 1.5, (3, 1)), np.array([2, 0, 1]))
    pairs = {"forward": "d1", "twice": "d2", "over_reverse": "d2", "under_reverse": "of_x"}
    outputs = [*pairs, *pairs.values()]
    got = Reference(verify=True).compile(gradspec.parse(source, outputs, "f64")).run(feed, outputs)
    np.testing.assert_allclose([got[n] for n in pairs], [got[n] for n in pairs.values()], atol=1e-9)


LAYERS = """
x = data(float[7, 11])
h = x
for i in range(4):
    with recompute():
        for j in range(5):
            h = sin(h)
watched = opaque(h)
dx = grad(h, x)
"""


def tensors_alive_after_the_forward(monkeypatch, passes):
    counts = []

    def count(x):
        tensors = (item for item in gc.get_objects() if type(item) is torch.Tensor)
        counts.append(sum(tensor.shape == (7, 11) for tensor in tensors))
        return x

    kernels = {**ENGINE.kernels, "opaque": lambda op, context: count}
    monkeypatch.setattr(Reference, "engine", replace(ENGINE, passes=passes, kernels=kernels))
    run(LAYERS, {"x": np.ones((7, 11))}, "watched", "dx")
    return counts[0]


def test_recompute_keeps_only_the_input_of_each_block(monkeypatch):
    keeping = [run_pass for run_pass in ENGINE.passes if run_pass is not defer_saved_values]
    with_pass = tensors_alive_after_the_forward(monkeypatch, ENGINE.passes)
    assert tensors_alive_after_the_forward(monkeypatch, keeping) - with_pass == 4 * (5 - 1)


EFFECTS = """
x = data(float[32])
s = variable(float, init=1)
y = x
with recompute():
    for i in range(3):
        with recompute():
            y = dropout(y * s)
            assign(s, s + 1)
assign(s, s * 10)
gap = grad(y * y, x) * x - 2 * y * y
"""


@pytest.mark.parametrize("schedule", ["program", "hostile"])
def test_a_second_run_sees_the_reads_and_masks_of_every_trip(schedule):
    got, step = run(EFFECTS, {"x": np.arange(1, 33)}, "gap", schedule=schedule)
    assert not got["gap"].any()
    assert step.state() == {"s": 40}


def test_an_update_does_not_overwrite_what_a_second_run_will_read():
    source = """
x = data(float)
b = parameter(float, init=1)
with recompute():
    y = square(x + b)
minimize(b * b, sgd(1))
dx = grad(y, x)
"""
    assert run(source, {"x": 2}, "dx")[0] == {"dx": 6}


def test_lowered_calls_stay_calls_and_share_their_backward():
    source = "x = data(float[2])\n@function\ndef f(v): return sin(v)\ny = f(f(x))\ndx = grad(y, x)"
    lowered = lower_gradients(gradspec.parse(source, ["y", "dx"]))
    called = [op.attrs["function"] for op in lowered.walk() if op.regions]
    assert called == ["f", "f", "f_grad", "f_grad"]
