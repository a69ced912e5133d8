"""Naming a backend, and the commands that list and create them."""

import re
import sys
from pathlib import Path

import pytest
import yaml

import gradspec
from gradspec.expectations.file import ExpectationsFile
from gradspec_cli.main import main
from plugin_runs import TINY, case, run, write_cases
from pytest_gradspec.flags import FLAGS

RUNNING = Path(__file__).parents[2] / "docs/running.md"


@pytest.mark.parametrize("name", [TINY, "numpy_backend:Tiny"])
def test_load_backend(name, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    backend = gradspec.load_backend(name, device="npu", lacks="sin")
    assert (backend.device, list(backend.unsupported)) == ("npu", ["sin"])


def test_a_worker_finds_a_module_in_the_working_folder(pytester):
    pytester.makepyfile(local="from numpy_backend import Tiny")
    write_cases(pytester, case("good"))
    assert run(pytester, "mine.yaml", backend="local:Tiny", isolation="worker").ret == 0


def test_backends_lists_and_inspects(capsys):
    assert main(["backends"]) == 0
    assert re.search(r"^reference +gradspec_reference:Reference$", capsys.readouterr().out, re.M)
    assert main(["backends", f"--backend={TINY}", "--option=lacks=sin", "--backend=no"]) == 1
    output = capsys.readouterr().out
    assert "unsupported sin: not built yet" in output and "'no' cannot start" in output


def test_new_backend_overwrites_nothing(tmp_path, capsys):
    (tmp_path / "pyproject.toml").write_text("mine")
    assert main(["new-backend", "acme", f"--out={tmp_path}"]) == 2
    assert "pyproject.toml exists" in capsys.readouterr().err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("name", ["../up", "9lives", "a b", "reference"])
def test_new_backend_refuses_a_bad_name(tmp_path, name):
    assert main(["new-backend", name, f"--out={tmp_path}"]) == 2
    assert not list(tmp_path.iterdir())


def test_the_new_workflow_runs_the_new_backend(tmp_path):
    assert main(["new-backend", "my-npu", f"--out={tmp_path}"]) == 0
    workflow = yaml.safe_load((tmp_path / ".github/workflows/conformance.yml").read_text())
    commands = [step.get("run", "") for step in workflow["jobs"]["conformance"]["steps"]]
    assert any(command.startswith("pytest --backend=my-npu ") for command in commands)
    assert 'my-npu = "my_npu_gradspec:MyNpuBackend"' in (tmp_path / "pyproject.toml").read_text()


def test_the_manual_has_every_flag_and_a_valid_example():
    page = RUNNING.read_text()
    assert [name for name in FLAGS if f"--gradspec-{name}" not in page] == []
    example = re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1]
    assert len(ExpectationsFile.parse(example, RUNNING).known) == 3
