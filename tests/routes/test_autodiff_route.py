"""An engine with its own autodiff: the guide's examples, and the `graph` template."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from gradspec_cli.main import main
from plugin_runs import run

ROOT = Path(__file__).parents[2]


@pytest.fixture
def python(engine_python):
    return engine_python("tensorflow")


def test_the_guides_examples_run(python):
    page = (ROOT / "docs/adapters.md").read_text("utf-8")
    script = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    assert script.count("\nassert ") >= 8
    variables = {**os.environ, "PYTHONPATH": str(ROOT / "conformance")}
    subprocess.run([python, "-c", script], env=variables, check=True)


def test_the_graph_template_differentiates_branches_and_loops(python, pytester):
    assert main(["new-backend", "acme", "--template", "graph"]) == 0
    outcome = run(
        pytester,
        f"--gradspec-python={python}",
        *("cases/branches", "cases/loops", "-k", "f32"),
        backend="acme/acme_gradspec/__init__.py:AcmeBackend",
        isolation="worker",
    )
    assert outcome.ret == 0, outcome.text
    passed = [result for result in outcome.run.results if result.status == "passed"]
    for feature in ("grad_through_if", "grad_through_while", "grad_through_for"):
        assert sum(feature in result.features for result in passed) >= 5, feature
