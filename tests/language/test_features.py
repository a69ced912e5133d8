"""Features follow from the IR: each has a program that shows it, and a near one that does not."""

import pytest

import gradspec
from gradspec.analysis.features import FEATURES

INPUTS = "x = data(float[2])\nn = data(i64)\nc = data(bool)\ny = x\n"
W = "w = parameter(float[2], init=1)\n"
GRAD = "\ng = grad(y, x)"
PLACES = "with parallel_do(x, places=2) as xs: "
LOOKUP = "y = embedding(stack([x, x]), n, sparse={})" + GRAD
STACKED = "y = array_stack(array_write(array(float[2]), 0, {}))" + GRAD

PAIRS = {
    "gradient": ("append_backward(x)", "y = stop_gradient(x)"),
    "grad_through_if": ("if c: y = -x" + GRAD, "if c: y = -x\ng = grad(y, y)"),
    "grad_through_while": ("while c: y = -y" + GRAD, "while c: y = -y\ny = floor(y)" + GRAD),
    "grad_through_for": ("for i in range(2): y = -y" + GRAD, "for i in unroll(2): y = -y" + GRAD),
    "grad_through_dynamic_for": (
        "for i in range(n): y = -y" + GRAD,
        "for i in range(2): y = -y" + GRAD,
    ),
    "grad_through_parallel_do": (PLACES + "y = -xs" + GRAD, PLACES + "y = sign(xs)" + GRAD),
    "grad_through_array": (STACKED.format("x"), STACKED.format("[1, 2]")),
    "grad_in_region": ("if c: y = grad(x, x)", "if c: y = -x" + GRAD),
    "grad_of_intermediate": ("y = -x\ng = grad(y, y)", W + "a, b = grad(w * x, [w, x])"),
    "higher_order": ("y = grad(x * x, x)" + GRAD, "z = grad(x * x, x)" + GRAD),
    "no_grad": ("g = grad(y, x, no_grad=[x])", GRAD),
    "stop_gradient_flag": ("x.stop_gradient = False", "y = stop_gradient(x)"),
    "sparse_gradient": (LOOKUP.format(True), LOOKUP.format(False)),
    "sgd": (W + "minimize(w, sgd(1))", W + "minimize(w, momentum(1, 0))"),
    "momentum": (W + "minimize(w, momentum(1, 0.5))", W + "minimize(w, adam(1))"),
    "adam": (W + "minimize(w, adam(1))", W + "minimize(w, sgd(1))"),
    "nested_regions": ("while c:\n    if c: y = -x", "while c: y = -x\nif c: y = -x"),
    "dynamic_trip_count": ("for i in range(n): pass", "k = 3\nfor i in range(k): pass"),
    "shape_changing_carry": ("while c: y = concat([y, y])", "while c: y = flip(y)"),
    "shape_changing_branch": ("if c: y = x[1:]", "if c: y = x[::-1]"),
    "aliased_result": ("while n > 0: y, x = x, y", "while n > 0: y, x = -x, -y"),
    "captured_result": ("if c: y = -x", "while n > 0: y, x = x, y"),
    "aliased_view": ("while c: y = y[::-1]", "while c: y = -y[::-1]"),
    "dynamic_shape": ("y = arange(n)", "y = arange(3)"),
    "zero_size": ("y = x[2:]", "y = x[1:]"),
    "ragged": ("s = data(float[None], ragged=True)", "s = data(float[None])"),
    "state": (W, "r = reader(float, batches=[])"),
    "state_declared_in_region": ("if c: " + W, "for i in unroll(1): " + W),
    "write_in_region": (W + "if c: assign(w, x)", W + "if c: y = w\nassign(w, x)"),
    "reader": ("r = reader(float, batches=[])", W),
}

CUSTOM = "def r(g, z, v): return g * v\n@custom_gradient(r)\ndef f(v): return floor(v)\n"
ROWS = "with vmap(x) as e:\n    "
PAIRS |= {
    "grad_through_call": tuple(
        f"@function\ndef f(a, b): return a\ny = f({args})" + GRAD for args in ("x, 1", "1.0, x")
    ),
    "grad_through_recompute": tuple(
        f"with recompute(): y = {v}(x)" + GRAD for v in ("sin", "sign")
    ),
    "grad_through_vmap": (ROWS + "y = -e" + GRAD, ROWS + "y = sign(e)" + GRAD),
    "grad_through_custom_gradient": (CUSTOM + "y = f(x)" + GRAD, CUSTOM + "y = f(sign(x))" + GRAD),
    "grad_through_rule": (CUSTOM + "y = grad(f(x), x)" + GRAD, CUSTOM + "y = f(x)" + GRAD),
    "grad_in_vmap": (ROWS + "if c: g = grad(e, e)", ROWS + "y = -e" + GRAD),
    "row_dependent_if": (ROWS + "if e > 0: y = -x", ROWS + "if c: y = x * e"),
    "row_dependent_while": (
        ROWS + "while e > 0: e = e - 1",
        ROWS + "while n > 0: n, e = n - 1, -e",
    ),
    "row_dependent_for": (
        ROWS + "for i in range(astype(e, i64)): pass",
        ROWS + "for i in range(n): e = -e",
    ),
    "row_dependent_size": (ROWS + "y = sum(x[x > e])", ROWS + "y = sum((x * e)[x > 0])"),
}
PAIRS |= {
    feature: (crossing.replace(GRAD, "\ng = jvp(y, x, 1)"), crossing)
    for feature in FEATURES
    if feature.startswith("jvp_through")
    for crossing in PAIRS[feature.replace("jvp", "grad")][:1]
}


def features(source):
    return gradspec.parse(INPUTS + source, ["y"]).features


def test_every_feature_has_a_pair():
    assert PAIRS.keys() == FEATURES.keys()


@pytest.mark.parametrize("feature", PAIRS)
def test_feature_is_derived(feature):
    assert [feature in features(source) for source in PAIRS[feature]] == [True, False]


def test_a_path_through_a_derivative_crosses_what_that_one_crossed():
    loop = "while c: y = -y\ns = data(float[2])\n"
    assert "grad_through_while" in features(loop + "g = grad(jvp(y, x, s), s)")
    assert "jvp_through_while" in features(loop + "g = jvp(grad(y, x, s), s, 1)")


def test_ops_and_dtypes_are_features_in_regions_too():
    found = features("if c: z = astype(x, f16)")
    assert found == {"if", "astype", "f16", "f32", "i64", "bool"}
