"""Each op of the oracle: against NumPy, against differences to the third order, in every dtype."""

import numpy as np
import pytest

import gradspec
from gradspec.case import Step
from gradspec.ir.table import SIGNATURES
from gradspec.ir.types import FLOATS, numpy_dtype
from gradspec_backends.eager import Eager
from gradspec_backends.eager.differences import probe_gradients
from gradspec_backends.eager.interpreter import Interpreter
from gradspec_backends.eager.kernels import KERNELS
from source_evaluator import SourceEvaluator

HEADER = """
x = data(float[None, 3])
w = data(float[3])
m = variable(float[3], init=[0.5, -1, 2])
v = variable(float[3], init=[1, 2, 0.5])
ids = argmax(x, axis=1)
image = reshape(stack([x, sin(x), x * x, cos(x)], axis=2), [-1, 2, 2, 3])
def shifted(y, row):
    y[::-1, 1:] = row[:2]
    return y
def placed(y, number, column):
    y[:, column] *= number
    return y
"""

ANY_ROWS = """
x + w; x - w; x * w; x / (w + 3); x // w; (x + 5.1) % w; (abs(x) + 1) ** w; x ** 3; -x; square(x)
maximum(x, w); minimum(x, w); clip(x, -0.5, w); clip(x, max=w); clip(x); sign(x) * x
floor(x) + ceil(w); sqrt(x * x + 1); exp(x); expm1(x); log(abs(x)); log1p(x * x); tanh(x)
where((x > w) & (x >= 0) | ~(x < 1) ^ (x <= w), x, w); where((x == w) | (x != 0), x, 2)
where(isnan(x) | isfinite(w), x, 1); sum(x); sum(x, axis=[]); sum(sum(x)); prod(x, axis=0)
prod(x, axis=[0, 1], keepdims=True); prod(x - stop_gradient(x) * [1, 1, 0], axis=1); max(x, axis=1)
min(x, axis=1, keepdims=True); mean(x, axis=1); var(x, axis=1, correction=1); var(x, axis=[])
take(w, argmin(x, axis=1, keepdims=True)); where(any(x > 1, axis=0) | all(x > 0), w, 0)
cumulative_sum(x, axis=0, include_initial=True); cumulative_sum(w); permute_dims(x, [1, 0])
permute_dims(sum(x), []); expand_dims(x, axis=1); squeeze(x[:, 1:2], axis=1); squeeze(x, axis=[])
broadcast_to(w, [2, 3]); concat([x, x * w], axis=0); flip(x); flip(sum(x)); x[::-1, 2:0:-1]
x[5:, :]; take(x, [[2, 0], [2, 2]], axis=1); take(w, astype(ids, i32)); full([2], w[1])
take_along_axis(expand_dims(w), expand_dims(astype(ids, i32), axis=1), axis=1)
pad(x, [[1, 0], [0, 2]]); pad(w, 1); pad(sum(x), 2); index_add(w, astype(ids, i32), x[:, 0])
index_add(x, [[2, 0], [2, 2]], take(x * x, [[0, 1], [2, 0]], axis=1), axis=1); index_add(w, 1, w[0])
reshape(x, [3, dim(x, 0)]); broadcast_to(w, [dim(x, 0), 3]); full([2, dim(x, 0)], w[1])
x[x[:, 0] > 0]; sort(x); sort(x, axis=0, descending=True); take(w, argsort(x, descending=True))
shifted(x, w); placed(x, sum(w), argmax(w))
zeros_like(x) + ones_like(w) * identity(w); arange(0, 0.3, 0.1) * w
astype(arange(dim(x, 0), 0, -1) @ ids, float); astype(astype(x, f64), float); x @ w; w @ w
image @ w; relu(x); sigmoid(x); gelu(x); softmax(x); softmax(x, axis=0); log_softmax(x)
layer_norm(x); layer_norm(x, w, w * w); layer_norm(x, bias=w); batch_norm(x, m, v, w, w * w)
batch_norm(x, m, v, training=False); batch_norm(permute_dims(image, [0, 3, 1, 2]), m, v, w)
batch_norm(x[:1], m, v, w, w, skip_single=True); batch_norm(x[:1], m, v, w, w, unbiased=True)
conv2d(image / 8, reshape(stack([w, -w * w]), [2, 1, 1, 3]), [2, 1], [1, 2], [1, 2], groups=2)
max_pool2d(image, 2, 1, 1); avg_pool2d(image, 2, [1, 2], 1); embedding(stack([w, -w, w * w]), ids)
one_hot(astype(ids, i32), 3) * w; cross_entropy(x, astype(ids, i32)); cross_entropy(w, 1)
max_pool2d(image / 8, 3, 1, 2); avg_pool2d(image, [3, 4], [1, 2], [2, 3])
smooth_l1(x, w); smooth_l1(w, x, beta=0); dropout(x, training=False); opaque(m) * w
array_stack(array_write(array_write(array(float[3]), 0, w), 1, w * w)); array_stack(array(float[3]))
array_read(array_write(array(float[None, 3]), array_length(array(float)), x), 0)
"""
EXPRESSIONS = [part.strip() for line in ANY_ROWS.strip().splitlines() for part in line.split(";")]

X = np.array([[0.75, -1.25, 0.375], [-0.625, 1.5, 2.125]])
W = np.array([0.875, -1.375, 1.625])

THIRD_ORDER = """
a, b = grad(sin(y), [x, w])
c, d = grad([sin(a), sin(b)], [x, w])
e, f = grad([sin(c), sin(d)], [x, w])
t, u = jvp([sin(y), sin(b)], [x, w], [cos(x), w])
"""
BEHIND_CUTS = """{}
x0, w0 = x, w
x, w = x + sqrt(x - x), w + sqrt(w - w)
y = {}
a, b = grad(y * y, [x, w])
y, a, b = identity(y), identity(a), identity(b)
c, d = grad([y, a, b], [x0, w0], no_grad=[y, a, b])
"""


def program_for(expression, dtype="f64"):
    source = f"{HEADER}y = {expression}{THIRD_ORDER}"
    return gradspec.parse(source, outputs=["y", "a", "b", "e", "f"], dtype=dtype)


def run(program, x):
    feed = {"x": x.astype(numpy_dtype(program.dtype)), "w": W.astype(numpy_dtype(program.dtype))}
    return Eager().compile(program).run(feed, program.output_names)


def test_the_table_leaves_out_only_the_ragged_ops():
    used = {op.name for expression in EXPRESSIONS for op in program_for(expression).walk()}
    assert KERNELS.keys() - used == {"sequence_sum", "target_assign"}


def test_every_op_has_a_meaning():
    missing = [n for n in SIGNATURES if n not in KERNELS and not hasattr(Interpreter, f"lower_{n}")]
    assert not missing


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_op(expression):
    program = program_for(expression)
    for x in X, X[:0]:
        results = run(program, x)
        expected = SourceEvaluator(program.source).step({"x": x, "w": W})["y"]
        np.testing.assert_allclose(results["y"], expected, rtol=1e-12, atol=1e-12, strict=True)
        assert (results["e"].shape, results["f"].shape) == (x.shape, W.shape)
        probes = list(probe_gradients(program, [Step({"x": x, "w": W})]))
        assert len(probes) == (7 if len(x) else 4) + bool(expected.size)
        for probe in probes:
            vanishes = probe.verdict == "lost" and abs(probe.by_autograd) < 1e-7
            assert probe.verdict == "agrees" or vanishes, probe

    # Behind a cut, no op of either order may turn "no gradient" into 0 * inf.
    hidden = gradspec.parse(BEHIND_CUTS.format(HEADER, expression), ["c", "d"], "f64")
    assert not any(gradient.any() for gradient in run(hidden, X).values())

    exact = run(program, X)
    for dtype in FLOATS[:3]:
        results = run(program_for(expression, dtype), X)
        assert {result.dtype for result in results.values()} == {numpy_dtype(dtype)}
        np.testing.assert_allclose(results["y"].astype(float), exact["y"], rtol=0.05, atol=0.05)


@pytest.mark.parametrize("backend", ["eager", "reference"])
@pytest.mark.parametrize("correction", [2, 3])
def test_var_without_a_degree_of_freedom_is_nan(backend, correction):
    program = gradspec.parse(f"y = var([1.0, 3.0], correction={correction})", outputs=["y"])
    assert np.isnan(gradspec.load_backend(backend).compile(program).run({}, ["y"])["y"])
