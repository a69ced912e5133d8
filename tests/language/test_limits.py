"""A program past a limit is refused before the work, and one at the limit loads."""

import pytest

from gradspec import limits
from gradspec.errors import LoadError
from gradspec.language.builder import SourceBuilder
from gradspec.language.terms import Normal
from language.programs import lower


def nested(header, depth):
    return "".join(" " * level + header + "\n" for level in range(depth)) + " " * depth + "pass"


def doubling(body, levels):
    calls = "".join(f"def f{i + 1}(a): return f{i}(f{i}(a))\n" for i in range(levels))
    return f"def f0(a): return {body}\n{calls}y = f{levels}(x)"


def chain(depth):
    calls = "".join(f"def f{i + 1}(): f{i}()\n" for i in range(depth - 1))
    return f"def f0(): pass\n{calls}f{depth - 1}()"


BOUNDED = {
    "regions": (lambda k: nested("if c:", k), limits.MAX_DEPTH),
    "unrolls": (lambda k: nested("for i in unroll(1):", k), limits.MAX_DEPTH),
    "calls": (chain, limits.MAX_DEPTH),
    "rank": (lambda k: f"y = data(float{[1] * k})", limits.MAX_RANK),
    "inferred rank": (lambda k: f"y = reshape(n, {[1] * k})", limits.MAX_RANK),
    "elements": (lambda k: f"y = data(float[{k}, None])", limits.MAX_ELEMENTS),
    "inferred elements": (lambda k: f"y = full([{k}], 0)", limits.MAX_ELEMENTS),
    "range": (lambda k: f"y = arange({k})", limits.MAX_ELEMENTS),
    "places": (lambda k: f"with parallel_do(x, places={k}) as xs: pass", limits.MAX_PLACES),
}


@pytest.mark.parametrize(("source", "limit"), BOUNDED.values(), ids=BOUNDED)
def test_limit_is_exact(source, limit):
    lower(source(limit))
    with pytest.raises(LoadError, match=f"{limit:,}|{limit}"):
        lower(source(limit + 1))


ENDLESS = {
    "unroll": "for i in unroll(10**9): x = -x",
    "unroll of nothing": "for i in unroll(10**9): pass",
    "nested unroll": "for i in unroll(10**5):\n    for j in unroll(100): x = -x",
    "helpers": doubling("a + a", 25),
    "helpers that emit nothing": doubling("a", 25),
    "helper that unrolls helpers": doubling("a", 15).replace(
        "y = f15(x)", "def g():\n    for i in unroll(100): f15(x)\ng()"
    ),
}


@pytest.mark.parametrize("source", ENDLESS.values(), ids=ENDLESS)
def test_too_many_ops_are_refused_before_they_are_lowered(source, monkeypatch):
    spend = SourceBuilder.spend

    def spend_little(builder, amount=1):
        assert builder.work < 1000
        spend(builder, amount)

    monkeypatch.setattr(SourceBuilder, "spend", spend_little)
    with pytest.raises(LoadError, match="past the limit of 1,000,000 ops"):
        lower(source)


def test_calls_that_are_never_lowered_do_not_count():
    unused = "def g(trips):\n    for i in unroll(trips): f25(x)\n    def h(): f25(x)\ng(0)"
    assert not lower(doubling("a + a", 25).replace("y = f25(x)", unused)).body.ops


def test_stored_values_are_counted_before_any_is_drawn(monkeypatch):
    monkeypatch.delattr(Normal, "draw")
    source = "for i in unroll(3):\n    w = parameter(f16[100000000], init=normal(i, 1))"
    with pytest.raises(LoadError, match="stored values are past"):
        lower(source)


def test_body_that_is_lowered_twice_stores_its_state_once(monkeypatch):
    monkeypatch.setattr(limits, "MAX_STORED_ELEMENTS", 3)
    program = lower("while c:\n    w = parameter(float[3], init=7)\n    x = concat([x, w])", "x")
    assert program.states["w"].initial.tolist() == [7, 7, 7]


def test_arithmetic_on_literals_is_bounded():
    with pytest.raises(LoadError, match="160,000 elements is too large"):
        lower(f"y = {[[1]] * 400} + {[1] * 400}")


def test_deep_expression_is_a_load_error():
    with pytest.raises(LoadError, match="nested too deeply"):
        lower("y = x" + " + x" * 2000)


def test_long_program_needs_no_recursion():
    assert len(lower("for i in unroll(3000): x = -x", "x").body.ops) == 3000
