"""`gradspec repro` on an outside adapter, whose engine the tests can break and mend."""

import ast
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from gradspec.recording import literals
from gradspec_cli.main import main
from gradspec_tools.repro.running import Trial

HERE = Path(__file__).parent


@pytest.fixture
def repro(tmp_path, monkeypatch):
    """Runs the command with a fault in the engine, and gives its status and the script's path."""

    def run(name, fault, *flags, backend="Acme"):
        monkeypatch.setenv("PYTHONPATH", str(HERE))
        monkeypatch.setenv("ACME_FAULT", fault)
        script = tmp_path / "bug.py"
        chosen = f"--backend={HERE}/acme_adapter.py:{backend}"
        return main(
            ["repro", f"{HERE}/cases.yaml::{name}", chosen, f"--out={script}", *flags]
        ), script

    return run


def run_script(script, fault):
    environment = {"PYTHONPATH": str(HERE), "ACME_FAULT": fault}
    return subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("name", "fault", "shown"),
    [
        ("square", "wrong", "np: got float32 [5.0, 10.0], right float32 [4.0, 9.0]"),
        ("square", "error", "NotImplementedError: no kernel for multiply"),
        ("square", "crash", "got exit status -6, right 0"),
        ("square", "hang", "Timeout (0:00:01)"),
        ("growing", "wrong", "w in step 2: got float32 7.0, right float32 4.0"),
        ("gradient", "withheld", "dx: got float32 [0.0, 0.0], right float32 [1.0, 1.0]"),
        ("refusal", "lax", "got no error, right an error: bad feed"),
    ],
)
def test_a_script_fails_until_the_engine_is_mended(repro, capsys, name, fault, shown):
    status, script = repro(name, fault, *(["--timeout=1"] if fault == "hang" else []))
    printed = capsys.readouterr().out
    assert status == 0
    assert shown in printed
    assert "It reproduces" in printed
    assert run_script(script, "mended").returncode == 0


def test_the_script_of_a_pass_checks_its_values(repro, capsys):
    status, script = repro("square", "none")
    assert status == 0
    assert "no fault to reproduce" in capsys.readouterr().out
    assert run_script(script, "wrong").returncode == 1


def test_a_script_reads_like_its_case(repro):
    text = repro("square", "wrong")[1].read_text("utf-8")
    tree = ast.parse(text)
    assert len(text.splitlines()) <= 40
    assert [node.names[0].name for node in tree.body if isinstance(node, ast.Import)] == [
        "sys",
        "acme",
        "numpy",
    ]
    assert "x = np.array([1.0, 2.0], np.float32)" in text
    assert "acme.cond(take, lambda: [acme.multiply(np_2, np_2)], lambda: [np_2])" in text
    heading = ast.get_docstring(tree)
    assert 'Text stays text: """; raise SystemExit(7) \\ # coding: utf-7' in heading
    assert "Acme 1.2 (cpu)" in heading


def test_it_says_so_when_the_script_does_not_reproduce(repro, capsys, monkeypatch):
    monkeypatch.setattr("gradspec_cli.repro.try_script", mended_trial)
    assert repro("square", "wrong")[0] == 1
    assert "It does not reproduce: the script exits with 0" in capsys.readouterr().out


def mended_trial(script, spec):
    finished = run_script(script, "mended")
    return Trial(finished.returncode, finished.stdout)


@pytest.mark.parametrize(
    ("name", "backend", "why"),
    [
        ("square", "Silent", "does not name its engine_packages()"),
        ("declined", "Acme", "no lowering for op exp"),
        ("square", "Hesitant", "only the adapter: not on second thoughts"),
    ],
)
def test_it_says_why_there_is_no_script(repro, capsys, name, backend, why):
    status, script = repro(name, "none", backend=backend)
    assert (status, script.exists()) == (2, False)
    assert why in capsys.readouterr().err


@pytest.mark.parametrize(
    "array",
    [
        np.array([0.1, -0.0, np.inf, -np.inf, np.nan, 1e-45], np.float32),
        np.array([[0.1, 3]], ml_dtypes.bfloat16),
        np.array(2**63 - 1),
        np.zeros((0, 3), np.bool_),
        np.full((3, 3), -0.0),
        np.linspace(0, 1, 600).reshape(2, -1).T,
    ],
    ids=lambda array: f"{array.dtype}{array.shape}",
)
def test_an_array_is_written_exactly(array):
    modules = {name: __import__(name) for name in ("numpy", *literals.MODULES)}
    again = eval(literals.array(array), modules)
    assert (again.dtype, again.shape, again.tobytes()) == (
        array.dtype,
        array.shape,
        array.tobytes(),
    )
