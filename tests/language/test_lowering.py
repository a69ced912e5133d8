"""What statements become: results and carries, state, helpers and gradient requests."""

import numpy as np
import pytest

from gradspec.ir.requests import GradientRequest
from language.programs import OFFSET, lower, names, only, type_of

W = "w = parameter(float[2], init=1)\n"


def named(values):
    return " ".join(value.name for value in values)


@pytest.mark.parametrize(
    ("source", "outputs", "results"),
    [
        ("if c: a, b = x, x\nelse: a, b = -x, -x", "a", "a"),
        ("if c: a, b = x, x\nelse: a, b = -x, -x\ny = -b", "a", "a b"),
        ("if c: x = -x", "x", "x"),
        ("if c: x = -x\nx = m", "x", ""),
        ("if c: a = x\nelse: a = n", "", ""),
        ("if c: x = -x\nif c: x = d\nelse: x = d", "x", ""),
        ("if c: x = -x\nfor i in range(n): x = d", "x", "x"),
        ("if c: x = -x\nfor i in unroll(1): x = d", "x", ""),
        ("if c: x = -x\nfor i in unroll(0): x = d", "x", "x"),
        ("while n > 0:\n    t = x * x\n    x = t + t\n    n -= 1", "", "x n"),
        ("t = x\nwhile c: t = -x", "", ""),
        ("t = x\nwhile c: t = -x", "t", "t"),
        ("for i in range(n): x, d = d, x", "", "x d"),
        ("i = 7\nfor i in range(n): pass", "i", "i"),
        ("i = 7\nfor i in range(n): t = i", "", ""),
        ("for i in range(n):\n    if c: x = -x", "", "x"),
        ("for i in unroll(2):\n    t = -x\n    if c: x = t", "", "x"),
        ("with parallel_do(x, places=2) as xs: a, b = -xs, xs", "a xs", "xs a"),
        # Calling an op does not read the value that has its name.
        ("mean = 0\nfor i in range(n): mean = mean(x)", "", ""),
        # A helper reads its free names where it is called, through other helpers too.
        ("def f(): return x\nif c: x = -x\ny = f()", "", "x"),
        ("def f(): return x\ndef g(): return f()\nwhile c: x = -g()", "", "x"),
        ("def f():\n    def g(): return x\n    return g()\nif c: x = -x\ny = f()", "", "x"),
        ("def f(x):\n    def g(): return x\n    return g()\nif c: x = -x\ny = f(m)", "", ""),
        ("def f(): return x\ndef call(g): return g()\nif c: x = -x\ny = call(f)", "", "x"),
    ],
)
def test_results_are_the_assigned_names_that_are_read_later(source, outputs, results):
    first = next(op for op in lower(source, *outputs.split()).walk() if op.regions)
    assert named(first.results) == results


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("if c: y = m\nelse: y = m[:, 1:]", "f32[2, None]"),
        ("y = x\nwhile c: y = concat([y, y])", "f32[None]"),
        ("y, z = x, x\nfor i in range(n): y, z = z, concat([z, z])", "f32[None]"),
        ("y = m\nwhile c:\n    for i in range(n): y = y[1:]", "f32[None, 3]"),
        ("y = 0\nfor i in range(astype(n, i32)): y = i", "i64"),
        ("with parallel_do(m, places=2) as y: pass", "f32[2, 3]"),
        ("with parallel_do(m, places=3) as ms: y = -ms", "f32[None, 3]"),
        ("with parallel_do(m, places=3) as ms: y = sum(ms)", "f32[3]"),
        ("with parallel_do(d, places=3) as ds: y = m", "f32[6, 3]"),
    ],
)
def test_type_of_a_result_covers_every_path(source, expected):
    assert type_of(source) == expected


@pytest.mark.parametrize(
    ("source", "ops"),
    [
        ("y = x", ""),
        ("y = +x", ""),
        ("unused = -x", "negative"),
        ("y = x * 1", "constant multiply"),
        ("k = 2\ny = k + 3", "constant constant add"),
        ("if True: y = -x", "constant if negative"),
        ("for i in range(2): x = -x", "constant for negative"),
        ("for i in unroll(2): x = -x", "negative negative"),
        ("while n > 0: n -= 1", "while constant greater constant subtract"),
        ("def f(a): return -a\ny = f(f(x))", "negative negative"),
        ("y = m[1:, 0]", "slice constant take"),
        (W + "a = w\nb = a", "declare read_state"),
        (W + "y = w + assign(w, x) + w", "declare read_state assign add read_state add"),
        (W + "w.stop_gradient = True\ng = grad(x, w, no_grad=[w])", "declare grad"),
        ("s = variable(float[3], init=1)\ny = batch_norm(m, s, s)", "declare batch_norm"),
    ],
)
def test_nothing_is_folded_removed_or_added(source, ops):
    assert names(lower(source).walk()) == ops.split()


def test_each_result_is_a_new_value():
    program = lower("a = b = x\nif c: a = b = x", "a", "b")
    branch = only(program, "if")
    assert {value for region in branch.regions for value in region.results} == {program.inputs["x"]}
    assert len({*branch.results, program.inputs["x"]}) == 3


def test_carries_are_replaced_at_once():
    loop = only(lower("z = -x\nfor i in range(n): x, z = z, x", "x"), "for")
    _, x, z = loop.regions[0].args
    assert loop.regions[0].results == (z, x)


def test_op_knows_its_line():
    program = lower("def f(a):\n    return -a\nif c:\n    y = abs(f(x))")
    lines = {op.name: op.line - OFFSET for op in program.walk()}
    assert lines == {"if": 3, "negative": 2, "abs": 4}


def test_flag_is_as_written_and_holds_under_every_name():
    program = lower("a = x\na.stop_gradient = True\ny = -x\nz = -y\nz.stop_gradient = False")
    y, z = (op.result for op in program.body.ops)
    flags = [value.stop_gradient for value in (program.inputs["x"], y, z)]
    assert flags == [True, None, False]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("for i in unroll(2): " + W, "w.0 w.1"),
        ("for i in unroll(1):\n    for j in unroll(2): " + W + W, "w.0.0 w.0.1 w"),
        ("def f(): " + W + "f()\nf()", "f.0.w f.1.w"),
        ("def f(): " + W + "def g(): f()\ng()\nf()", "f.0.w f.1.w"),
        ("def f(): " + W + "for i in unroll(2): f()", "f.0.w f.1.w"),
        ("def f():\n    for i in unroll(2): " + W + "f()", "f.0.w.0 f.0.w.1"),
        ("def f(): " + W + "while c:\n    f()\n    x = concat([x, x])\nf()", "f.0.w f.1.w"),
    ],
)
def test_each_instance_of_a_declaration_has_a_qualified_name(source, expected):
    assert list(lower(source).states) == expected.split()


def test_state_records_how_and_where_it_was_declared():
    source = """
        w = parameter(float[2, 3], init=normal(7, 0.5))
        while c:
            if c:
                s = variable(i32[2], init=4)
        r = reader(float[None, 2], batches=[[[1, 2]], []])
    """
    program = lower(source)
    w, s = program.states.values()
    drawn = np.random.RandomState(7).standard_normal((2, 3)) * 0.5
    np.testing.assert_array_equal(w.initial, drawn.astype(np.float32), strict=True)
    np.testing.assert_array_equal(s.initial, np.array([4, 4], np.int32), strict=True)
    assert (w.trainable, w.declared_in) == (True, ())
    assert (s.trainable, s.declared_in) == (False, ("while", "if"))
    assert not w.initial.flags.writeable
    assert [batch.shape for batch in program.readers["r"].batches] == [(1, 2), (0, 2)]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("def f(a, axis=1): return sum(a, axis=axis)\ny = f(m)", "f32[2]"),
        ("def f(a, axis=1): return sum(a, axis=axis)\ny = f(axis=0, a=m)", "f32[3]"),
        ("def f(k): return x * k\ny = f(2)", "f32[2]"),
        ("def f(k): return full([k, k + 1], 0)\ny = f(2)", "i64[2, 3]"),
        ("def f(): return n, m\n_, y = f()", "f32[2, 3]"),
        ("def f():\n    y = n\ny = x\nf()", "f32[2]"),
        ("def relu(a): return a > 0\ny = relu(x)", "bool[2]"),
        ("sum = sum(m, axis=0)\ny = sum(sum)", "f32"),
        ("def f(k):\n    while c: k += 1\n    return k\ny = f(0)", "i64"),
    ],
)
def test_helper(source, expected):
    assert type_of(source) == expected


LEAVES = (
    W
    + """\
frozen = parameter(float, init=1)
frozen.stop_gradient = True
s = variable(float, init=1)
d.stop_gradient = True
k = 2.0
k.stop_gradient = False
h = x * k
h.stop_gradient = False
loss = sum(h * w)
"""
)


@pytest.mark.parametrize(
    ("call", "wrt", "no_grad"),
    [
        ("grad(loss, [h, w], no_grad=[k])", "h w", "k"),
        ("append_backward(loss, no_grad=[w])", "x m w k", "w"),
        ("minimize(loss, sgd(0.1))", "w frozen", ""),
    ],
)
def test_each_gradient_call_lists_what_it_requests(call, wrt, no_grad):
    request = GradientRequest.of(only(lower(LEAVES + call), call.partition("(")[0]))
    assert named(request.targets) == "loss"
    assert (named(request.wrt), named(request.no_grad)) == (wrt, no_grad)


def test_grad_attribute_comes_from_the_latest_call():
    program = lower("append_backward(x)\na = x.grad\nappend_backward(x)\nb = x.grad", "a", "b")
    first, second = program.body.ops
    assert program.body.results == (first.results[0], second.results[0])


def test_optimizer_settings_are_attributes():
    op = only(lower(W + "minimize(w, adam(0.5, beta2=0.75))"), "minimize")
    assert [op.attrs[key] for key in ("optimizer", "beta1", "beta2")] == ["adam", 0.9, 0.75]
    assert GradientRequest.of(op).learning_rate[0].literal == 0.5


def test_carry_that_a_later_trip_unstops_may_be_differentiated():
    source = "y = 0.0\nwhile c:\n    g = grad(y * y, y)\n    y = y + x[0]"
    assert named(GradientRequest.of(only(lower(source), "grad")).wrt) == "y"


def test_ragged_operands_split_by_their_lengths():
    source = """
        s = data(float[None], ragged=True)
        with parallel_do(s, x, -s, places=2) as (a, b, e):
            y = sequence_sum(a) + sequence_sum(e)
    """
    program = lower(source)
    op = only(program, "parallel_do")
    assert op.attrs["split_by"] == (3, None, 3, None)
    assert op.operands[3] is program.lengths["s"]
