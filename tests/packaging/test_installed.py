"""gradspec as users get it: from a wheel or a repository, in an environment of its own.

The environments borrow this one's dependencies through links, so nothing is downloaded.
"""

import json
import os
import re
import shutil
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest

from plugin_runs import case, shipped_ids

ROOT = Path(__file__).parents[2]
SITE = Path(sysconfig.get_path("purelib"))
SOURCES = ("cases", "conformance", "plugin", "reference_engine", "reports")
OFFLINE = {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}


class Environment:
    def __init__(self, root, borrows=lambda name: "gradspec" not in name):
        venv.create(root, symlinks=True)
        self.python = root / "bin" / "python"
        (self.site,) = root.glob("lib/python*/site-packages")
        for entry in SITE.iterdir():
            if borrows(entry.name) and entry.name != "__pycache__":
                (self.site / entry.name).symlink_to(entry)
        for tool in ("pip", "pytest"):
            (root / "bin" / tool).write_text(f'#!/bin/sh\nexec "{self.python}" -m {tool} "$@"\n')
            (root / "bin" / tool).chmod(0o755)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST", "PYTHONP"))}
        path = f"{root / 'bin'}{os.pathsep}{os.environ['PATH']}"
        self.variables = {**inherited, **OFFLINE, "PATH": path}

    def run(self, *command, cwd):
        done = subprocess.run(command, cwd=cwd, env=self.variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-6000:] + done.stderr
        return done.stdout

    def files(self):
        """What gradspec installed, apart from its metadata."""
        (record,) = self.site.glob("gradspec-*.dist-info/RECORD")
        lines = record.read_text().splitlines()
        return {line for line in lines if not re.search(r"dist-info|__pycache__|^\.\./", line)}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the working tree, committed to a repository of its own."""
    copy = tmp_path_factory.mktemp("source")
    for name in SOURCES:
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Copy", "--no-gpg-sign"]):
        subprocess.run(["git", *identity, *command], cwd=copy, check=True)
    return copy


@pytest.fixture(scope="module")
def installed(source, tmp_path_factory):
    """Installed from a wheel that was built from the sdist."""
    work = tmp_path_factory.mktemp("wheel")
    environment = Environment(work / "env")
    environment.run("python", "-m", "build", "--no-isolation", "-o", work, source, cwd=work)
    environment.run("pip", "install", "--no-deps", *work.glob("*.whl"), cwd=work)
    return environment


def test_the_wheel_passes_in_an_empty_folder_with_the_checkouts_ids(installed, tmp_path):
    installed.run("pytest", "--backend=reference", "--gradspec-json=results.json", cwd=tmp_path)
    results = json.loads((tmp_path / "results.json").read_text())["results"]
    assert {result["id"].partition("[")[0] for result in results} == shipped_ids()
    assert {result["status"] for result in results} == {"passed"}


@pytest.fixture(scope="module")
def cloned(source, tmp_path_factory):
    """Installed from the repository. Most case files are then removed, to keep its runs short."""
    work = tmp_path_factory.mktemp("cloned")
    environment = Environment(work / "env")
    environment.run("pip", "install", "--no-deps", f"git+file://{source}", cwd=work)
    kept = {"rules.yaml", "arrays/forward.yaml", "autodiff/pruning.yaml", "ops/losses.yaml"}
    suite = environment.site / "gradspec/cases"
    for file in list(suite.rglob("*.yaml")):
        if file.relative_to(suite).as_posix() not in kept:
            file.unlink()
    return environment


def test_a_repository_installs_the_same_files(cloned, installed, tmp_path):
    assert cloned.files() == installed.files()
    assert all("gradspec" in line.partition("/")[0] for line in cloned.files())
    output = cloned.run("pytest", "--backend=reference", "-v", cwd=tmp_path)
    assert "cases/autodiff/pruning.yaml::skip_vjp_relu_count[f32] PASSED" in output


def numpy_only(root):
    return Environment(root, borrows=lambda name: name.startswith("numpy"))


PROBE = """
import importlib.util
import jax
from numpy_backend import Tiny

class Probe(Tiny):
    names = "pytest torch yaml pydantic ml_dtypes pytest_gradspec worker gradspec_backends".split()
    version = " ".join([jax.WHO, *filter(importlib.util.find_spec, names)])
"""


def test_another_interpreter_gets_our_packages_and_nothing_else(installed, tmp_path):
    engine = numpy_only(tmp_path / "engine")
    (engine.site / "jax.py").write_text("WHO = 'engine'")
    (tmp_path / "jax.py").write_text(PROBE)  # An adapter that is named after its engine.
    shutil.copy(ROOT / "tests/numpy_backend.py", tmp_path)
    (tmp_path / "mine.yaml").write_text(case("double", dtypes="[f32, bf16]"))
    flags = (
        "--backend=jax.py:Probe",
        f"--gradspec-python={engine.python}",
        "--gradspec-json=r.json",
    )
    installed.run("python", "-P", "-m", "pytest", *flags, "mine.yaml", cwd=tmp_path)
    run = json.loads((tmp_path / "r.json").read_text())
    assert run["backend"]["version"] == "engine gradspec_backends"
    assert [result["status"] for result in run["results"]] == ["passed", "unsupported"]


def commands_of(page):
    script = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
    return re.sub(r"(?m)^(.*)  # fails$", r"status=0; \1 || status=$?; test $status = 1", script)


def test_the_guide_to_writing_a_case(installed, tmp_path):
    installed.run("sh", "-ec", commands_of("docs/guides/write-a-case.md"), cwd=tmp_path)
    assert "fetch: {dx: 9, dw: 18}" in (tmp_path / "mine.yaml").read_text()


def test_the_guide_to_a_nightly(installed, tmp_path):
    installed.run("sh", "-ec", commands_of("docs/guides/run-a-nightly.md"), cwd=tmp_path)
    assert "branch_in_loop" in (tmp_path / "reports/nightly/index.html").read_text()


def test_the_walk_through(cloned, source, tmp_path):
    script = commands_of("docs/guides/test-an-engine.md")
    # The new environment's pip finds NumPy there already, and so needs no index.
    links = f'ln -s "{SITE}"/numpy* engine/lib/python*/site-packages/\n'
    script = script.replace("pip --python", f"{links}pip --python")
    output = cloned.run("sh", "-ec", script, cwd=tmp_path)
    assert re.search(r"^acme +acme_gradspec:AcmeBackend$", output, re.MULTILINE)
    assert "expected 0.125, got 0.0" in output
    workflow = (tmp_path / "acme/.github/workflows/conformance.yml").read_text()
    assert f'pip install "git+file://{source}@' in workflow
    known = (tmp_path / "acme/acme_gradspec/expectations.yaml").read_text()
    assert "- smooth_l1_near_its_target: loss in step 1\n" in known and "- smooth_l1\n" not in known
    merged = json.loads((tmp_path / "acme/results.json").read_text())
    assert merged["complete"] and any(result["status"] == "passed" for result in merged["results"])
