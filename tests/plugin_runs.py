"""Runs the plugin on small case files, against the backends of `numpy_backend`."""

import importlib
import textwrap
from pathlib import Path

from gradspec.casefile import case_files
from gradspec.documents.document import Document
from gradspec.results.records import read_results
from gradspec.suite import suite_root

# pytester forgets the modules that a run imported, and extension modules do not load twice.
importlib.import_module("pytest_gradspec.activate")

BACKENDS = Path(__file__).with_name("numpy_backend.py")
TINY = f"{BACKENDS}:Tiny"


def case(name, mischief="", *, y="[2, 4]", op="x * 2", dtypes="[f32]", extra=""):
    """A case that doubles [1, 2]."""
    return textwrap.dedent(f"""\
        {name}:
          about: Doubles its input.
          dtypes: {dtypes}
          {extra}
          program: |
            # {mischief}
            x = data(float[2])
            y = {op}
          steps:
            - feed: {{x: [1, 2]}}
              fetch: {{y: {y}}}
        """)


def shipped_ids():
    """The checkout's cases, found without lowering their programs."""
    return {
        f"cases/{file.relative_to(suite_root()).as_posix()}::{name}"
        for file in case_files(suite_root())
        for name in Document.read(file).data
    }


def write_cases(pytester, *cases, name="mine.yaml"):
    path = pytester.path / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(cases), encoding="utf-8")


def run(pytester, *arguments, backend=TINY, isolation="none", subprocess=False):
    """pytest's outcome, with the results file as `run` and its results by key as `results`."""
    file = pytester.path / "results.json"
    file.unlink(missing_ok=True)
    start = pytester.runpytest_subprocess if subprocess else pytester.runpytest_inprocess
    flags = [f"--backend={backend}", f"--gradspec-json={file}", f"--gradspec-isolation={isolation}"]
    outcome = start(*flags, "-p", "no:hypothesispytest", *arguments)
    outcome.run = read_results(file) if file.exists() else None
    outcome.results = {result.key: result for result in outcome.run.results} if outcome.run else {}
    outcome.statuses = {result.name: result.status for result in outcome.results.values()}
    outcome.text = "\n".join([*outcome.outlines, *outcome.errlines])
    return outcome
