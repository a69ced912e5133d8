"""What a tape gets wrong unless it is told. Each expected value is worked out beside it."""

import textwrap

import numpy as np
import pytest
import torch

import gradspec
from gradspec_backends.eager import Eager


def compiled(source, *outputs, dtype="f64"):
    return Eager().compile(gradspec.parse(textwrap.dedent(source), outputs=outputs, dtype=dtype))


def check(source, feed, **expected):
    feed = {k: v if isinstance(v, gradspec.Ragged) else np.array(v) for k, v in feed.items()}
    results = compiled(source, *expected).run(feed, list(expected))
    for name, value in expected.items():
        np.testing.assert_allclose(results[name], value, rtol=1e-12, err_msg=name)


def test_an_inner_grad_sees_one_trip_and_an_outer_one_sees_them_all():
    source = """
    x = data(float)
    w = parameter(float, init=2)
    c, dx, dw = x, 0.0, 0.0
    for i in range(2):
        c = c * x * w
        dx, dw = grad(c, [x, w])
    ddx, ddw = grad(dx, [x, w])
    """
    # The second trip starts from x*x*w = 18, so dx = x*x*w*w and dw = 18*x.
    check(source, {"x": 3.0}, dx=36, dw=54, ddx=24, ddw=36)


def test_a_grad_in_a_loop_condition_takes_the_carry_as_an_input():
    source = """
    x = data(float)
    c = x
    while grad(c * x, x) < 20:
        c = c * x
    """
    check(source, {"x": 2.0}, c=32)  # The gradient is c itself.


def test_an_array_carry_is_an_input_too():
    source = """
    x = data(float)
    a = array_write(array(float), 0, x)
    g = 0.0
    for i in range(2):
        y = array_read(a, i) * x
        g = grad(y, x)
        a = array_write(a, i + 1, y)
    h = grad(g, x)
    """
    check(source, {"x": 3.0}, g=9, h=6)


def test_no_grad_cuts_for_one_call_only():
    source = """
    x = data(float)
    h = x * x
    g = grad(h * x, x, no_grad=[h])
    gg = grad(g, x)
    own = grad(h * x, h, no_grad=[h])
    """
    check(source, {"x": 3.0}, g=9, gg=6, own=0)


def test_a_cut_hides_an_infinite_derivative():
    source = """
    x = data(float)
    h = sqrt(x) * log(x + 1)
    g = grad(h + 2 * x, x, no_grad=[h])
    """
    check(source, {"x": 0.0}, g=2)


def test_values_that_share_a_tensor_have_gradients_of_their_own():
    source = """
    x = data(float)
    a = identity(x)
    if x > 0:
        b = x
    else:
        b = -x
    dx, da, db, again = grad(2 * x + 3 * a + 5 * b, [x, a, b, x])
    """
    check(source, {"x": 1.0}, dx=10, da=3, db=5, again=10)


def test_a_parameter_sums_its_reads_across_writes_and_a_variable_needs_its_flag():
    source = """
    w = parameter(float, init=2)
    s = variable(float, init=7)
    t = variable(float, init=5)
    t.stop_gradient = False
    y = w * w
    written = assign(w, y + 1)
    dw, ds, dt = grad(y + w * w + written + s * t, [w, s, t])
    """
    check(source, {}, dw=4 + 10, ds=0, dt=7)


def test_places_meet_at_all_sum_and_an_inner_grad_stays_in_its_place():
    source = """
    x = data(float[3])
    w = data(float)
    scaled = x * w
    with parallel_do(scaled, places=2) as part:
        total = all_sum(sum(part))
        y = part * total
        inner = grad(sum(y) * w, w)
    dw = grad(inner, w)
    dx = grad(y, x)
    """
    # total = 7w. In each place inner = sum(part) * total, and together they make 49*w*w.
    check(source, {"x": [1.0, 2, 4], "w": 1.0}, y=[7, 14, 28], inner=[21, 28], dw=98, dx=[14] * 3)


def test_ragged_rows_are_split_by_sequence():
    source = """
    x = data(float[None], ragged=True)
    with parallel_do(x, places=4) as part:
        sums = sequence_sum(part)
        rows = dim(part, 0)
    dx = grad(sums * sums, x)
    out, weight = target_assign(x, [[1, -1], [-1, -1], [0, 0]], mismatch=9)
    """
    feed = {"x": gradspec.Ragged(np.array([1.0, 2, 4]), np.array([2, 0, 1]))}
    check(source, feed, sums=[3, 0, 4], rows=[2, 0, 1, 0], dx=[6, 6, 8])
    check(source, feed, out=[[2, 9], [9, 9], [4, 4]], weight=[[1, 0], [0, 0], [1, 1]])


def test_a_polynomial_has_finite_derivatives_of_every_order_at_zero():
    source = "x = data(float)\ne = data(float)\ng0 = x ** 2\nde = grad(x ** e, e)\n"
    source += "".join(f"g{n + 1} = grad(g{n}, x)\n" for n in range(5))
    check(source, {"x": 0.0, "e": -1.0}, g1=0, g2=2, g3=0, g4=0, g5=0, de=0)


def test_a_symbolic_zero_of_torch_becomes_an_ordinary_value():
    source = "x = data(float[2])\ng = grad(grad(abs(x), x), x)\nh = grad(g * x + x, x)"
    check(source, {"x": [1.0, -2]}, g=[0, 0], h=[1, 1])


def test_a_long_loop_with_an_inner_grad_needs_no_deep_stack():
    source = """
    x = data(float)
    c = x
    for i in range(2000):
        c = c + grad(c, c)
    dx = grad(c, x)
    """
    check(source, {"x": 0.5}, c=2000.5, dx=1)


def custom(gradient):
    """Source that defines `f`, a product of two arguments with this gradient for the first."""
    return (
        f"def rule(g, y, a, b):\n    return {gradient}, g\n"
        "@custom_gradient(rule)\ndef f(a, b):\n    return opaque(a * b)\n"
    )


def test_a_rule_is_not_followed_behind_a_cut():
    source = f"x = data(float)\n{custom('g + 5')}y = f(x, 1.0)\n"
    check(f"{source}g = grad(y, x)\nh = grad(y, x, no_grad=[y])", {"x": 2.0}, g=6, h=0)


def test_a_grad_in_a_rule_leaves_the_cuts_of_the_grad_outside_shut():
    source = f"""x = data(float)\n{custom("grad(a * a * b, a, seeds=g)")}
c, g = x, 0.0
for i in range(2):
    c = f(c * x, 3.0)
    g = grad(c, x)
"""
    # The second trip starts from c = 12, so that a = 24, and the rule gives 2 * a * 3.
    check(source, {"x": 2.0}, g=144 * 12)


NEEDS_OPAQUE = {
    "second call": "@function\ndef f(v):\n    return opaque(v)\ng = grad(f(w) * f(x), x)",
    "row": "with vmap(stack([x, w])) as e:\n    y = opaque(e)\ng = grad(y, x)",
    "forward mode": "g = jvp(opaque(x), x, 1)",
    "tangent": "g = grad(jvp(x * x, x, opaque(w)), w)",
    "slope of a tangent": "g = grad(jvp(opaque(w) * x, x, 1), w)",
    "argument of a rule": custom("g * opaque(b)") + "g = grad(grad(f(x, w), x), w)",
    "seed of a rule": custom("opaque(g)") + "g = grad(grad(f(x, 1.0), x, seeds=w), w)",
    "untaken branch": "y = x\nif x > x:\n    y = opaque(x)\ng = grad(y, x)",
    "no trips": "y = x\nfor i in range(0):\n    y = opaque(y)\ng = grad(y, x)",
    "second trip": "a, y = 1.0, 1.0\nfor i in range(1):\n    a, y = x, opaque(a)\ng = grad(y, x)",
    "zero gradient": "g = grad(opaque(x) // w, x)",
    "second order": "g = grad(grad(opaque(w) * x, x), w)",
    "seed": "g = grad(grad(x, x, seeds=opaque(w)), w)",
    "inner leaf": (
        "y = x\nif x > 0:\n    c = 2.0\n    c.stop_gradient = False\n    y = opaque(c)\n"
        "append_backward(y)"
    ),
}
PRUNES_OPAQUE = {
    "other call": "@function\ndef f(a, b):\n    return opaque(a) * b\ng = grad(f(w, x), x)",
    "constant tangent": "g = grad(jvp(opaque(w) + x * x, x, 1), w)",
    "other argument of a rule": custom("g * opaque(a) * b") + "g = grad(grad(f(x, w), x), w)",
    "argument that a rule ignores": custom("g * a") + "g = grad(grad(f(x, opaque(w)), x), w)",
    "other operand": "g = grad(opaque(w) * x, x)",
    "no_grad": "h = opaque(x)\ng = grad(h * x, x, no_grad=[h])",
    "flag": "h = opaque(x)\nh.stop_gradient = True\ng = grad(h * x, x)",
    "floor": "g = grad(floor(opaque(x)) * x, x)",
    "other result": "a, b = x, x\nif x > 0:\n    a, b = opaque(x), -x\ng = grad(b, x) + a",
    "earlier trip": "c = x\nfor i in range(2):\n    c = opaque(grad(c * x, x) + x)",
    "constant gradient": "g = grad(grad(opaque(w) + x * x, x), w)",
}


@pytest.mark.parametrize("name", NEEDS_OPAQUE)
def test_a_missing_rule_on_a_static_path_is_refused(name):
    with pytest.raises(gradspec.NoGradient, match=r"through opaque on line \d"):
        compiled(f"x = data(float)\nw = data(float)\n{NEEDS_OPAQUE[name]}")


@pytest.mark.parametrize("name", PRUNES_OPAQUE)
def test_a_missing_rule_off_every_path_is_no_error(name):
    source = f"x = data(float)\nw = data(float)\n{PRUNES_OPAQUE[name]}"
    check(source, {"x": 1.5, "w": 2.0}, x=1.5)


def test_minimize_steps_with_zero_in_an_untaken_branch_and_leaves_the_rest_alone():
    step = compiled("""
    take = data(bool)
    w = parameter(float, init=1)
    unused = parameter(float, init=1)
    loss = stop_gradient(unused)
    if take:
        loss = 4 * w
    minimize(loss, momentum(0.5, 0.25))
    minimize(stop_gradient(unused) + 0 * w, momentum(0.5, 0.25))
    minimize(stop_gradient(unused), adam(0.5, eps=0))
    """)
    for take in True, False:
        step.run({"take": np.array(take)}, [])
    # A step of adam with no gradient and no epsilon would be 0 / 0.
    assert step.state() == {"w": 1 - 0.5 * 4 - 0.5 * 1, "unused": 1}


def test_adam_agrees_with_torch_optim():
    step = compiled(
        "w = parameter(float[2], init=[1, -2])\nminimize(sin(w), adam(0.1, 0.8, 0.7, 0.01))"
    )
    w = torch.tensor([1.0, -2], dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.Adam([w], 0.1, (0.8, 0.7), 0.01)
    for _ in range(3):
        step.run({}, [])
        w.grad = w.detach().cos()
        optimizer.step()
    np.testing.assert_allclose(step.state()["w"], w.detach(), rtol=1e-12)


def test_a_step_that_raises_changes_nothing():
    source = """
    i = data(i64)
    n = variable(i64, init=0)
    r = reader(i64, batches=[5, 6, 7])
    assign(n, n + 1)
    y = array_read(array_write(array(i64), 0, read(r) + read(r)), i)
    """
    step = compiled(source, "y")
    with pytest.raises(gradspec.BadFeed, match=r"'i' is i64, but was fed shape \[1\]"):
        step.run({"i": np.array([0])}, ["y"])
    with pytest.raises(IndexError):
        step.run({"i": np.array(1)}, ["y"])
    assert step.run({"i": np.array(0)}, ["y"]) == {"y": 11}
    with pytest.raises(gradspec.EndOfData):
        step.run({"i": np.array(0)}, ["y"])
    assert step.state() == {"n": 1}
    step.rewind("r")
    assert step.run({"i": np.array(0)}, ["y"]) == {"y": 11}


@pytest.mark.parametrize("dtype", ["f64", "bf16"])
def test_results_share_no_memory_with_the_state(dtype):
    step = compiled("s = variable(float[2], init=1)\ny = assign(s, s + 1)", "y", dtype=dtype)
    step.run({}, ["y"])["y"][:] = 0
    step.state()["s"][:] = 0
    assert step.run({}, ["y"])["y"].tolist() == [3, 3]


def test_integers_keep_their_dtype_and_their_low_bits():
    source = (
        "x = data(i32[2])\nb = data(i64)\ns = sum(x) * prod(x)\nc = cumulative_sum(x)\nq = b // -2"
    )
    feed = {"x": np.array([3, -5], np.int32), "b": np.array(2**62 + 1)}
    s, c, q = compiled(source, "s", "c", "q").run(feed, "scq").values()
    assert (s.dtype, c.dtype, s, c.tolist(), q) == (np.int32, np.int32, 30, [3, -2], -(2**61) - 1)


def test_dropout_draws_a_new_mask_each_step_and_its_gradient_uses_it():
    step = compiled("x = data(float[200])\ny = dropout(x, 0.75)\ndx = grad(y, x)", "y", "dx")
    first, second = (step.run({"x": np.ones(200)}, ["y", "dx"]) for _ in range(2))
    assert set(first["y"]) == {0, 4}
    assert 25 < np.count_nonzero(first["y"]) < 75
    assert (first["y"] == first["dx"]).all()
    assert (first["y"] != second["y"]).any()


def test_the_oracle_refuses_another_device():
    with pytest.raises(ValueError, match="cpu only"):
        gradspec.load_backend("eager", device="cuda")
