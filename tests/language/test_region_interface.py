"""An op with regions needs only a signature to be printed, verified, analysed and rewritten."""

import subprocess
import sys
from dataclasses import replace

import pytest

import gradspec
from gradspec.adapting import Rewriter, Signature, thread_effects
from gradspec.ir.checks import require_types, types_of
from gradspec.ir.control import If
from gradspec.ir.graph import fresh
from gradspec.ir.verifier import InvalidProgram, verify
from gradspec_backends.eager import Eager
from gradspec_backends.eager.paths import static_paths

SOURCE = """
x = data(float)
p = data(bool)
s = variable(float, init=0)
if p:
    y = x * x
else:
    y = sin(x) + assign(s, x)
dx = grad(y, x)
"""


class Switch(If):
    labels = ("first", "second", "third")

    def check(self, op):
        require_types(op.operands, [gradspec.Type("i64")], "operands")
        for branch in op.regions:
            require_types(branch.results, types_of(op.results), "yielded values")


class ToSwitch(Rewriter):
    adds = (Signature("switch", "Runs one of three regions.", control=Switch()),)

    def lower_if(self, op):
        index = self.out.emit("astype", *self.get(op.operands), dtype="i64")
        then, otherwise = op.regions
        branches = [self.region(op, block) for block in (then, then, otherwise)]
        return self.out.append("switch", [index], fresh(op.results), branches)


@pytest.fixture
def program():
    return ToSwitch(gradspec.parse(SOURCE, ["dx"])).rewrite()


def test_it_is_printed_with_its_labels(program):
    assert [line.strip() for line in str(program).splitlines() if line.endswith(":")] == [
        "first:",
        "second:",
        "third:",
    ]


def test_without_a_signature_it_is_printed_whole_and_rejected(program):
    unknown = replace(program, dialect={})
    assert "region 2:" in str(unknown)
    with pytest.raises(InvalidProgram, match="switch is not a known op"):
        verify(unknown)


def test_it_has_paths_and_features(program):
    verify(program)
    assert {"switch", "grad_through_switch", "write_in_region"} <= program.features


def test_state_is_threaded_through_it(program):
    pure = thread_effects(program).program
    verify(pure)
    [switch] = (op for op in pure.walk() if op.regions)
    state = pure.inputs["<state s>"]
    assert [branch.results[1] is state for branch in switch.regions] == [True, True, False]
    assert pure.outputs["<state s>"] is switch.results[1]


@pytest.mark.parametrize("analyse", [Eager().compile, static_paths])
def test_the_oracle_refuses_it(program, analyse):
    with pytest.raises(gradspec.Unsupported, match="op switch"):
        analyse(program)


def test_autodiff_imports_no_torch():
    script = f"""
import sys, gradspec, gradspec_reference
sys.modules["torch"] = None
print(gradspec_reference.differentiate(gradspec.parse({SOURCE!r}, ["dx"])))
"""
    assert "cos(" in subprocess.check_output([sys.executable, "-c", script], text=True)
