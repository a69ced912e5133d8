"""The printer, and the verifier on IR that is broken one way at a time."""

import textwrap
from dataclasses import replace

import pytest

import gradspec
from gradspec.ir.graph import Block, Op, Value
from gradspec.ir.types import Type
from gradspec.ir.verifier import InvalidProgram, verify
from language.programs import lower


def test_a_convolution_is_printed_with_its_groups():
    source = "x = data(float[1, 2, 1, 1])\nw = data(float[2, 1, 1, 1])\ny = conv2d(x, w, groups=2)"
    assert "groups=2)" in str(gradspec.parse(source, ["y"]))


def test_printed_program():
    source = """
        x = data(float[None], ragged=True)
        w = parameter(float[20], init=0)
        s = variable(i64, init=3)
        r = reader(bool, batches=[True, False])
        go = read(r)
        y = sum(x)
        y.stop_gradient = False
        while go:
            if y > 1:
                y = -y
        dx = grad(y, x, no_grad=[w])
    """
    expected = """\
        input %x: f64[None]
        lengths %x.lengths: i64[None] of %x
        parameter %w: state(f64[20]) = <20 elements>
        variable %s: state(i64) = 3
        reader r: bool, 2 batches
        declare(%w)
        declare(%s)
        %go: bool = read(reader=r)
        %y: f64 {stop_gradient=False} = sum(%x, axis=(0,), keepdims=False)
        %y#1: f64 = while(%y)
          condition(%y#2: f64):
            yield %go
          body(%y#3: f64):
            %0: f64 = constant(value=1.)
            %1: bool = greater(%y#3, %0)
            %y#4: f64 = if(%1)
              then:
                %y#5: f64 = negative(%y#3)
                yield %y#5
              else:
                yield %y#3
            yield %y#4
        %dx: f64[None] = grad(targets=[%y#1], wrt=[%x], no_grad=[%w])
        return dx=%dx"""
    program = gradspec.parse(textwrap.dedent(source), ["dx"], "f64")
    assert str(program) == textwrap.dedent(expected)


def test_captures_are_the_outer_values_in_order_of_use():
    [loop] = lower("for i in range(n):\n    if c: x = x * d", "x").body.ops
    assert [value.name for value in loop.regions[0].captures()] == ["c", "d"]


SOUND = """
    y = -x
    if c:
        y = exp(y)
    while c:
        y = sin(y)
    for i in range(n):
        y = cos(y)
    with parallel_do(y, places=2) as ys:
        z = all_sum(ys)
    g = grad(z, x, seeds=x)
    k = [1, 2]
"""


def with_region(op, index, **changes):
    regions = list(op.regions)
    regions[index] = replace(regions[index], **changes)
    return replace(op, regions=tuple(regions))


def fresh(dtype, *shape):
    return (Value(Type(dtype, shape)),)


# The op to break; how, given it and the program's values and top-level ops by name; the message.
BREAKS = [
    ("negative", lambda op, at: replace(op, name="negate"), "is not a known op"),
    ("negative", lambda op, at: replace(op, operands=fresh("f32", 2)), "not visible"),
    ("negative", lambda op, at: replace(op, operands=at["if"].results), "not visible"),
    ("negative", lambda op, at: replace(op, operands=op.operands * 2), "takes 1 operands, not 2"),
    ("negative", lambda op, at: replace(op, operands=(at["c"],)), "'x' must be"),
    ("negative", lambda op, at: replace(op, results=op.operands), "a second time"),
    ("negative", lambda op, at: replace(op, results=fresh("f64", 2)), "f64.* among its results"),
    ("negative", lambda op, at: replace(op, results=fresh("f32", 3)), "among its results"),
    ("negative", lambda op, at: replace(op, regions=(Block(),)), "wrong number of regions"),
    ("negative", lambda op, at: replace(op, name="all_sum"), "may not stand in this block"),
    ("if", lambda op, at: replace(op, operands=(at["n"],)), "one bool as its predicate"),
    ("if", lambda op, at: with_region(op, 1, results=()), "has 0 yielded values, but needs 1"),
    ("if", lambda op, at: with_region(op, 1, results=(at["m"],)), "among its yielded values"),
    ("if", lambda op, at: with_region(op, 1, results=op.regions[0].results), "not visible"),
    ("if", lambda op, at: with_region(op, 0, args=fresh("f32")), "a branch with arguments"),
    ("if", lambda op, at: with_region(op, 1, ops=(Op("read"),)), "may not stand in this block"),
    ("while", lambda op, at: replace(op, operands=at["if"].regions[0].results), "not visible"),
    ("while", lambda op, at: replace(op, operands=()), "of unequal number"),
    ("while", lambda op, at: with_region(op, 0, results=(at["n"],)), "one bool as its predicate"),
    ("while", lambda op, at: with_region(op, 0, args=()), "condition arguments"),
    ("while", lambda op, at: with_region(op, 1, results=(at["n"],)), "forms of a carry"),
    ("for", lambda op, at: replace(op, operands=(at["x"], at["x"])), "an integer scalar"),
    ("for", lambda op, at: with_region(op, 0, args=(*fresh("i32"), at["x"])), "among its indices"),
    ("parallel_do", lambda op, at: replace(op, operands=(at["m"],)), "as a shard of"),
    ("parallel_do", lambda op, at: with_region(op, 0, results=(at["n"],)), "as a part of"),
    ("parallel_do", lambda op, at: replace(op, attrs={"split_by": ()}), "one split_by per"),
    ("grad", lambda op, at: replace(op, operands=op.operands[1:]), "groups that miss"),
    ("grad", lambda op, at: replace(op, operands=(at["m"], *op.operands[1:])), "among its seeds"),
    ("grad", lambda op, at: replace(op, results=()), "has 0 results, but needs 1"),
    ("constant", lambda op, at: replace(op, results=fresh("i64", 3)), "value of another shape"),
]


def broken(name, damage):
    program = lower(SOUND)
    at = {**program.inputs, **{op.name: op for op in program.body.ops}}
    ops = tuple(damage(op, at) if op.name == name else op for op in program.body.ops)
    return replace(program, body=replace(program.body, ops=ops))


@pytest.mark.parametrize(("name", "damage", "message"), BREAKS)
def test_verifier_rejects(name, damage, message):
    with pytest.raises(InvalidProgram, match=message):
        verify(broken(name, damage))


def test_verifier_points_at_the_op_among_its_neighbours():
    with pytest.raises(InvalidProgram) as caught:
        verify(broken("grad", lambda op, at: replace(op, results=())))
    lines = str(caught.value).splitlines()
    assert [line[0] for line in lines[1:]] == [" ", " ", " ", ">", " ", " "]
    assert lines[4].startswith("> grad(targets=[%z]")


def test_verifier_rejects_an_output_that_a_region_holds():
    program = lower("if c: x = -x", "x")
    body = replace(program.body, results=program.body.ops[0].regions[0].results)
    with pytest.raises(InvalidProgram, match="the program yields a value that is not visible"):
        verify(replace(program, body=body))
