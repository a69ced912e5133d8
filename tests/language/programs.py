"""Short ways to write and inspect the programs of these tests."""

import textwrap

import gradspec

INPUTS = """\
x = data(float[2])
m = data(float[2, 3])
d = data(float[None])
n = data(i64)
c = data(bool)
"""
OFFSET = INPUTS.count("\n")


def lower(source, *outputs, dtype="f32"):
    """Parse `source` after the usual inputs."""
    return gradspec.parse(INPUTS + textwrap.dedent(source), outputs, dtype)


def type_of(source, name="y", dtype="f32"):
    return str(lower(source, name, dtype=dtype).outputs[name].type)


def names(ops):
    return [op.name for op in ops]


def only(program, name):
    [op] = (op for op in program.walk() if op.name == name)
    return op
