"""`gradspec reduce`, on written cases."""

import textwrap

import numpy as np
import pytest

from gradspec.casefile import load_file
from gradspec.harness.runner import BackendSpec, Runner
from gradspec.results.records import Difference
from gradspec_cli.main import main
from gradspec_tools.fuzz.sample import Sample, SampleStep
from gradspec_tools.reduce.locating import Locator

MISCHIEF = """
import torch
from gradspec_backends.eager import Eager
from gradspec_backends.eager.backend import EagerExecutable
from gradspec_backends.eager.interpreter import Interpreter

class Wrong(Interpreter):
    ops = Interpreter.ops | {{"{op}": {kernel}}}

class Executable(EagerExecutable):
    def interpreter(self):
        return Wrong(self.program, self.paths, self.memory.copy())

class Engine(Eager):
    def compile(self, program):
        return Executable(program, 0)
"""
NO_DERIVATIVE = "lambda x: x + (x.expm1() - x).detach()"
MODEL = """
    x = data(float[None, 4], ragged=True)
    w = parameter(float[4, 4], init=normal(0))
    def layer(v, gain=2.0):
        h = tanh(v @ w)
        return expm1(h) * gain
    pooled = layer(sequence_sum(x))
    total = sum(pooled * pooled)
    while total < 100:
        total = total * 2
    dw = grad(total, w)
"""
FEED = "{x: {values: {shape: [3, 4], normal: 1}, lengths: [1, 2]}}"


@pytest.fixture
def reduce(tmp_path, capsys):
    def command(op, kernel, fetch="{total: null, dw: null}"):
        (tmp_path / "engine.py").write_text(MISCHIEF.format(op=op, kernel=kernel))
        mine, out = tmp_path / "mine.yaml", tmp_path / "small.yaml"
        program = textwrap.indent(textwrap.dedent(MODEL).strip(), "    ")
        mine.write_text(f"model:\n  program: |\n{program}\n  steps:\n    - feed: {FEED}\n")
        mine.write_text(f"{mine.read_text()}      fetch: {fetch}\n")
        if "null" in fetch:
            assert main(["record", str(mine)]) == 0
        backend = f"--backend={tmp_path}/engine.py:Engine", "--isolation=none"
        status = main(["reduce", f"{mine}::model", *backend, f"--out={out}"])
        return status, "".join(capsys.readouterr()), out

    return command


@pytest.mark.parametrize(
    ("kernel", "culprit", "lines"),
    [
        ("torch.exp", ", from expm1", 2),
        (NO_DERIVATIVE, ", from the backward of expm1", 3),
    ],
)
def test_a_model_shrinks_to_its_faulty_op_which_is_named(reduce, kernel, culprit, lines):
    status, text, out = reduce("expm1", kernel)
    assert status == 0 and culprit in text
    (case,) = load_file(out)
    assert len(case.variants[0].program.source.splitlines()) <= lines
    number = next(k for k, line in enumerate(out.read_text().splitlines(), 1) if "expm1(" in line)
    assert f"{out}:{number}: " in text
    assert main(["verify", str(out)]) == 0


def test_a_wrong_tangent_is_traced_to_its_op(tmp_path):
    (tmp_path / "engine.py").write_text(MISCHIEF.format(op="expm1", kernel=NO_DERIVATIVE))
    source = "x = data(float)\na = sin(x)\nb = expm1(a)\nt = jvp(b * b, x, 1)"
    job = Sample(source, "f64", (SampleStep({"x": np.array(0.5)}, ("t",)),)).job
    wrong = Difference(phase="step 1", subject="fetch t", summary="", expected="", actual="")
    with Runner(BackendSpec(f"{tmp_path}/engine.py:Engine", isolation="none")) as backend:
        assert Locator(backend, job, None).culprit(wrong)[:2] == ("the tangent of b, from expm1", 3)


def test_an_error_shrinks_too(reduce):
    status, text, out = reduce("matmul", "lambda a, b: 1 / 0")
    source = load_file(out)[0].variants[0].program.source
    assert status == 0 and "ZeroDivisionError" in text and "first wrong value" not in text
    assert "@" in source and len(source.splitlines()) <= 3


@pytest.mark.parametrize(
    ("fetch", "cause"), [("{dw: null}", "it does not fail"), ("{total: 1}", "case may be wrong")]
)
def test_it_refuses_what_is_no_fault_of_the_engine(reduce, fetch, cause):
    status, text, out = reduce("expm1", "torch.expm1", fetch)
    assert status == 2 and cause in text and not out.exists()


def test_it_overwrites_no_file_but_its_own(reduce, tmp_path):
    (tmp_path / "small.yaml").write_text("precious")
    status, text, out = reduce("expm1", "torch.exp")
    assert (status, out.read_text()) == (2, "precious") and "name another file" in text
