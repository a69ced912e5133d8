"""Every gradient rule against central differences in f64, to first, second and third order."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gradspec
from gradspec_reference import Reference
from gradspec_reference.autodiff.requests import Differentiator
from gradspec_reference.engine import ENGINE

# name: (statements that end in y, each input's shape). A capital letter is a drawn size.
BINARY = ("x + z", "x - z", "x * z", "x / z", "x // z", "x % z", "x ** z", "maximum(x, z)")
BINARY += ("minimum(x, z)", "where(x > z, x * z, z)", "smooth_l1(x, z, beta=0.3)")
BINARY += ("smooth_l1(x, z, beta=0)", "clip(x, z)", "clip(x, max=z)", "clip(x * 2, z, z * 2)")
UNARY = [
    "negative",
    "abs",
    "square",
    "sqrt",
    "exp",
    "expm1",
    "log",
    "log1p",
    "sin",
    "cos",
    "tanh",
    "identity",
    "sigmoid",
    "gelu",
]
REDUCING = ("sum", "mean", "prod", "max", "min", "var")
STATISTICS = "m = variable(float[{C}], init=0.3); v = variable(float[{C}], init=1.7)\n"
PROGRAMS = {
    **{e: (f"y = {e}", {"x": "AB", "z": "B"}) for e in BINARY},
    **{op: (f"y = {op}(x)", {"x": "AB"}) for op in UNARY},
    **{op: (f"y = {op}(x, axis=[0, 2])", {"x": "AB2"}) for op in REDUCING},
    "both broadcast": ("y = x * z", {"x": "A1", "z": "1B"}),
    "relu": ("y = relu(x - 1)", {"x": "AB"}),
    "astype": ("y = astype(x, f64)", {"x": "A"}),
    "var, corrected": ("y = var(x, axis=1, correction=1, keepdims=True)", {"x": "A3"}),
    "cumulative_sum": ("y = cumulative_sum(x, axis=1, include_initial=True)", {"x": "AB"}),
    "reshape": ("y = reshape(x, [-1])", {"x": "AB"}),
    "permute_dims": ("y = permute_dims(x, [1, 2, 0])", {"x": "ABC"}),
    "expand_dims, squeeze": ("y = squeeze(expand_dims(x, 1), 2)", {"x": "A1B"}),
    "broadcast_to": ("y = broadcast_to(x, [2, {A}, 3])", {"x": "A1"}),
    "full": ("y = full([2, {A}], x)", {"x": ""}),
    "dynamic_reshape": ("y = reshape(x, [dim(x, 1), -1])", {"x": "AB"}),
    "dynamic_broadcast_to": ("y = broadcast_to(x, [2, dim(x, 0), dim(x, 0)])", {"x": "A1"}),
    "dynamic_full": ("y = full([2, dim(x, 0)], x[0])", {"x": "A"}),
    "pad": ("y = pad(x, [[1, 0], [0, 2]])", {"x": "AB"}),
    "index_add": ("y = index_add(x, [[1, 0], [1, 1]], z, axis=1)", {"x": "A2", "z": "A22"}),
    "concat": ("y = concat([x, z, x], axis=1)", {"x": "AB", "z": "AC"}),
    "stack": ("y = stack([x, z], axis=1)", {"x": "AB", "z": "AB"}),
    "flip": ("y = flip(x, axis=1)", {"x": "AB"}),
    "slice": ("y = x[::-2, 1:]", {"x": "A3"}),
    "take": ("y = take(x, [[1, 0], [1, 1]], axis=1)", {"x": "A2"}),
    "rows": ("y = x[1] * x[0] + x[1]", {"x": "2A"}),
    "take_along_axis": ("y = take_along_axis(x, [[1, 0, 1], [0, 0, 1]], axis=1)", {"x": "12"}),
    "matmul": ("y = x @ z", {"x": "2AB", "z": "BC"}),
    "matmul, vectors": ("y = (z @ x) * (x @ w @ z)", {"x": "AB", "z": "A", "w": "B"}),
    "matmul, batch and vector": ("y = sum(z @ x) * (x @ w)", {"x": "2AB", "z": "A", "w": "B"}),
    "softmax": ("y = softmax(x, axis=0)", {"x": "AB"}),
    "log_softmax": ("y = log_softmax(x)", {"x": "AB"}),
    "layer_norm": ("y = layer_norm(x, s, b, eps=0.1)", {"x": "A3", "s": "3", "b": "3"}),
    "batch_norm": (
        STATISTICS + "y = batch_norm(x, m, v, s, b, eps=0.1, skip_single=True)",
        {"x": "ACB", "s": "C", "b": "C"},
    ),
    "batch_norm, inference": (
        STATISTICS + "y = batch_norm(x, m, v, s, b, training=False)",
        {"x": "AC", "s": "C", "b": "C"},
    ),
    "conv2d": (
        "y = conv2d(x, w, stride=[2, 1], padding=1, dilation=[1, 2], groups=2)",
        {"x": "A243", "w": "4122"},
    ),
    "max_pool2d": ("y = max_pool2d(x * x, 2, stride=1, padding=1)", {"x": "1A3B"}),
    "max_pool2d with wide padding": ("y = max_pool2d(x * x, 3, 1, [2, 1])", {"x": "1A3B"}),
    "avg_pool2d with wide padding": ("y = avg_pool2d(x, [2, 4], 2, [0, 3])", {"x": "A14B"}),
    "avg_pool2d": ("y = avg_pool2d(x, [3, 2], stride=2, padding=1)", {"x": "A14B"}),
    "embedding": (
        "y = embedding(x, [2, 0, 2]) * embedding(x, [1, 1, 0], sparse=True)",
        {"x": "3A"},
    ),
    "cross_entropy": ("y = cross_entropy(x, [2, 0])", {"x": "23"}),
    "dropout": ("y = dropout(x, 0.25, training=False)", {"x": "AB"}),
    "sequence_sum": ("y = sequence_sum(r * x)", {"x": "A"}),
    "parameter": ("w = parameter(float, init=2)\ny = x * grad(sin(x * w) * w, w)", {"x": "A"}),
    "arrays": (
        "a = array_write(array_write(array(float[None]), 0, x), 1, x * z)\n"
        "a = array_write(a, 0, array_read(a, 0) * array_read(a, 1))\n"
        "y = array_stack(a) * array_read(a, 0)",
        {"x": "A", "z": "A"},
    ),
    "if": ("y = x\nif sum(z) > 1:\n  y = sin(x) * z", {"x": "A", "z": "A"}),
    "while": ("y, i = x, 0\nwhile i < {B} - 1:\n  y, i = sin(y * z), i + 1", {"x": "A", "z": ""}),
    "for, nested": (
        "y = x\nfor i in range(2):\n  for j in range(i + 1):\n"
        "    if j > 0:\n      y = concat([y * z[j], y])\n    y = sin(y)",
        {"x": "A", "z": "2"},
    ),
    "parallel_do": (
        "with parallel_do(x, places=2) as xs:\n  y = sin(xs * all_sum(sum(xs * z)))",
        {"x": "AB", "z": "B"},
    ),
    "grad in a loop": (
        "u = sin(z)\nfor i in range(2):\n  u = u * z\ny = x\n"
        "for i in range(2):\n  y = y + grad(sin(y * u), z) * 0.1",
        {"x": "A", "z": "A"},
    ),
    "indexed updates": (
        "y = x * x\ny[-1, ::-1] = z * y[0]\ny[:, 0] *= sum(z)",
        {"x": "AB", "z": "B"},
    ),
    "mask and sort": ("y = sort(x[x[:, 0] > 0.7], descending=True) * z", {"x": "AB", "z": "B"}),
    "call": (
        "@function\ndef f(v, a):\n  return sin(v * z), array_write(a, 0, v * v)\n"
        "u, a = f(x, array(float[None]))\ny, a = f(u * array_read(a, 0), a)",
        {"x": "A", "z": "A"},
    ),
    "recompute": (
        "y = x\nfor i in range(2):\n  with recompute():\n    y = sin(y * z) * x",
        {"x": "A", "z": "A"},
    ),
    "custom gradient with a grad and an array in its rule": (
        "def rule(g, y, v):\n  a = array_write(array(float[None]), 0, v)\n"
        "  if sum(v) > 0:\n    u = sin(array_read(a, 0))\n  else:\n    u = v\n"
        "  return grad(u, v, g)\n"
        "@custom_gradient(rule)\ndef f(v):\n  return opaque(sin(v))\ny = f(f(x) * z)",
        {"x": "A", "z": "A"},
    ),
    "vmap": (
        "with vmap(x) as row:\n  y = sum(sin(row * z))\n  if y > 1.5:\n    y = sum(grad(y * y, z))",
        {"x": "AB", "z": "B"},
    ),
}
ORDERS = 3
STEP = 1e-6


def derivatives_program(name, sizes, dynamic):
    """d0 is a scalar of y, and each later d is the derivative of the last along fixed vectors."""
    statements, inputs = PROGRAMS[name]
    shapes = {x: [int(sizes.get(n, n)) for n in letters] for x, letters in inputs.items()}
    lines = ["r = data(float[None, 1], ragged=True)"]
    for x, shape in shapes.items():
        written = f"float{[None if dynamic else n for n in shape]}" if shape else "float"
        lines += [f"{x} = data({written})", f"v{x} = data({written})"]
    lines += [statements.format(**sizes), "d0 = sum(sin(y + 0.3))"]
    for order in range(ORDERS):
        lines.append(
            f"[{', '.join('g' + x for x in shapes)}] = grad(d{order}, [{', '.join(shapes)}])"
        )
        lines.append(f"d{order + 1} = " + " + ".join(f"sum(g{x} * v{x})" for x in shapes))
    return gradspec.parse("\n".join(lines), [f"d{k}" for k in range(ORDERS + 1)], "f64"), shapes


@pytest.mark.parametrize("name", PROGRAMS)
@settings(max_examples=4, derandomize=True, deadline=None, database=None)
@given(
    sizes=st.fixed_dictionaries(dict.fromkeys("ABC", st.sampled_from([2, 3, 1]))),
    dynamic=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_each_order_is_the_slope_of_the_one_before(name, sizes, dynamic, seed):
    program, shapes = derivatives_program(name, sizes, dynamic)
    step = Reference(verify=True, schedule=seed).compile(program)
    random = np.random.RandomState(seed)
    point = {x: random.uniform(0.5, 1.5, shape) for x, shape in shapes.items()}
    along = {x: random.uniform(-1, 1, shape) for x, shape in shapes.items()}
    ragged = gradspec.Ragged(random.uniform(0.5, 1.5, (3, 1)), np.array([2, 0, 1]))

    def at(distance):
        feed = {x: point[x] + distance * along[x] for x in shapes}
        feed |= {f"v{x}": along[x] for x in shapes} | {"r": ragged}
        return np.array(list(step.run(feed, list(program.outputs)).values()))

    slopes = (at(STEP) - at(-STEP)) / (2 * STEP)
    np.testing.assert_allclose(at(0)[1:], slopes[:-1], rtol=1e-5, atol=1e-6)


def test_the_programs_above_use_every_rule_to_second_order():
    used = Counter()
    for name in PROGRAMS:
        for dynamic in False, True:
            program, _ = derivatives_program(name, dict.fromkeys("ABC", 2), dynamic)
            differentiator = Differentiator(ENGINE.autodiff, program)
            differentiator.run()
            used += differentiator.differentiated
    assert set(used) == {*ENGINE.autodiff.rules, *ENGINE.autodiff.structural_rules}


def test_a_wrong_rule_fails_this_check(monkeypatch):
    rules = {**ENGINE.autodiff.rules, "exp": (lambda g, out, x: g * x,)}
    wrong = replace(ENGINE, autodiff=replace(ENGINE.autodiff, rules=rules))
    monkeypatch.setattr(Reference, "engine", wrong)
    check = test_each_order_is_the_slope_of_the_one_before.hypothesis.inner_test
    with pytest.raises(AssertionError):
        check("exp", dict.fromkeys("ABC", 2), dynamic=False, seed=0)


@pytest.mark.parametrize(
    ("x", "first", "second", "third"),
    [
        ([2, 0, 5], [0, 10, 0], [5, 7, 2], [2, 2, 2]),
        ([0, 0, 5], [0, 0, 0], [5, 5, 0], [2, 2, 2]),
        ([0, 0, 0], [0, 0, 0], [0, 0, 0], [2, 2, 2]),
    ],
)
def test_prod_is_exact_at_zeros(x, first, second, third):
    source = "x = data(float[3]); a = grad(prod(x), x); b = grad(a, x); c = grad(b, x)"
    results = Reference().compile(gradspec.parse(source, list("abc"))).run({"x": x}, list("abc"))
    assert [value.tolist() for value in results.values()] == [first, second, third]
