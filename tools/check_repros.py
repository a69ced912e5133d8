"""Checks `gradspec repro` against a run: the script of each cause fails, and those of passes pass.

    python tools/check_repros.py build/results/jax.json --python .venvs/jax/bin/python

It takes the smallest example of each cause, as the bundled expectations group them, each failing
case that the backend's page in docs/engines names, and a sample of the passing items. The scripts
run where gradspec cannot be imported.
"""

from __future__ import annotations

import argparse
import ast
import hashlib
import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from generated import DOCS

from gradspec.case import Case, Variant
from gradspec.casefile import case_files, load_file
from gradspec.expectations.file import ExpectationsFile
from gradspec.expectations.gate import Gate
from gradspec.harness.guard import GuardedGroup
from gradspec.harness.runner import BackendSpec, Runner
from gradspec.results.causes import causes
from gradspec.results.records import Result, read_results
from gradspec.suite import suite_root
from gradspec_tools.repro.running import Trial, script_for
from gradspec_tools.repro.syntax import NoScript

REPEATS = 3
"""How often a script is run before it counts as a miss, since some faults are races."""

FORKING = """
import importlib, json, os, runpy, sys
ours = "gradspec gradspec_backends gradspec_reference gradspec_tools pytest_gradspec"
sys.modules.update(dict.fromkeys(ours.split()))
replies = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
for name in sys.argv[1:]:
    importlib.import_module(name)
for line in sys.stdin:
    sys.argv = [json.loads(line)]
    if not (child := os.fork()):
        log = os.open(sys.argv[0] + ".log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644)
        os.dup2(log, 1), os.dup2(log, 2)
        try:
            runpy.run_path(sys.argv[0], run_name="__main__")
            status = 0
        except SystemExit as exit:
            status = exit.code if isinstance(exit.code, int) else print(exit.code) or 1
        except BaseException:
            status = sys.excepthook(*sys.exc_info()) or 1
        sys.stdout.flush(), os._exit(status)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), file=replies, flush=True)
"""
"""Imports the engine once, which takes seconds, and then runs each script in a child."""


class Interpreter:
    def __init__(self, python: str, packages: Sequence[str]) -> None:
        preloaded = [*packages, *(["torch._dynamo"] if "torch" in packages else [])]
        self.group = GuardedGroup()
        self._process = subprocess.Popen(
            [python, "-I", "-c", FORKING, *preloaded],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            process_group=self.group.id,
        )

    def run(self, script: Path) -> Trial:
        assert self._process.stdin and self._process.stdout
        print(json.dumps(str(script)), file=self._process.stdin, flush=True)
        status = int(self._process.stdout.readline())
        return Trial(status, Path(f"{script}.log").read_text(errors="replace"))


def failing_examples(results: Sequence[Result], page: Path) -> Iterator[Result]:
    failures = [result for result in results if result.status != "passed"]
    examples = [
        next((result for result in cause.results if result.variant != "ops"), cause.example)
        for cause in causes(failures, among=results)
    ]
    yield from examples
    named = set(re.findall(r"`(\w+)", page.read_text("utf-8") if page.exists() else ""))
    named -= {example.name for example in examples}
    for result in failures:
        if result.name in named and result.variant != "ops":
            named.remove(result.name)
            yield result


def passing_sample(results: Sequence[Result], most_lines: int) -> list[Result]:
    """In an order that is random, and always the same."""
    passes = [
        result
        for result in results
        if result.status == "passed" and result.variant != "ops" and not result.tolerance
        if len(result.program.splitlines()) <= most_lines
    ]
    return sorted(passes, key=lambda result: hashlib.sha256(result.id.encode()).digest())


@cache
def cases_of(file: Path) -> dict[str, Case]:
    return {case.name: case for case in load_file(file)}


@cache
def homes() -> dict[str, Path]:
    texts = {file: file.read_text("utf-8") for file in case_files(suite_root())}
    return {name: file for file in texts for name in re.findall(r"(?m)^(\w+):", texts[file])}


def item(result: Result) -> tuple[Case, Variant]:
    case = cases_of(homes()[result.name])[result.name]
    return case, next(variant for variant in case.variants if variant.name == result.variant)


def foreign_imports(text: str, packages: Sequence[str]) -> set[str]:
    modules = {
        getattr(node, "module", None) or alias.name
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    allowed = {*packages, "numpy", "ml_dtypes", *sys.stdlib_module_names}
    return {module for module in modules if module.partition(".")[0] not in allowed}


def verdict(runner: Runner, clean: Interpreter, listed: Result, folder: Path) -> tuple[str, str]:
    """One of a few words, and the details."""
    case, variant = item(listed)
    try:
        script = script_for(runner, case, variant, listed)
    except NoScript as reason:
        is_inherent = listed.status == "unsupported" or listed.variant == "ops"
        return "has no script" if is_inherent else "MISSED", str(reason)
    file = folder / f"{case.name}-{variant.name}.py"
    file.write_text(script.text, "utf-8")
    lines = len(variant.program.source.splitlines()), len(script.text.splitlines())
    details = f"{script.result.status}; {lines[0]} lines give {lines[1]}"
    if foreign := foreign_imports(script.text, runner.info.engine_packages):
        return "MISSED", f"{details}; it imports {', '.join(foreign)}"
    if (listed.status == "passed") != (script.result.status == "passed"):
        return "MISSED", f"{details}; but it was {listed.status} in the run"
    for _ in range(REPEATS):
        if (trial := clean.run(file)).repeats(script):
            return "passes" if listed.status == "passed" else "reproduces", details
    return "MISSED", f"{details}; the script exits with {trial.status}"


def is_unsteady(gate: Gate, result: Result) -> bool:
    """Whether the expectations say that it may also pass, or blame an earlier case."""
    is_spoilt = result.known in [corruption.reason for corruption in gate.corruptions]
    return is_spoilt or any("passed" in entry.status for entry in gate.entries(result))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+", help="of one backend; the later ones win")
    parser.add_argument("--python", default=sys.executable, help="the engine's interpreter")
    parser.add_argument("--passing", type=int, default=10, help="how many passing items to try")
    parser.add_argument("--lines", type=int, default=100, help="the most that those may have")
    parser.add_argument("--timeout", type=float, default=30)
    parser.add_argument("--only", default="", help="a regular expression for the items' ids")
    parser.add_argument("--out", type=Path, default=Path("build/repros"), help="for the scripts")
    args = parser.parse_args()
    runs = [read_results(path) for path in args.results]
    folder = (args.out / args.results[0].stem).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    backend, counts = runs[0].backend, Counter[str]()
    spec = BackendSpec(
        backend.name, args.python, backend.requested_device, backend.options, args.timeout
    )
    with Runner(spec) as runner:
        bundled = Path(str(runner.info.expectations))
        gate = Gate(ExpectationsFile.parse(bundled.read_text("utf-8"), bundled), backend)
        latest = {(each.name, each.variant): each for run in runs for each in run.results}
        results = [gate.apply(each) for each in latest.values() if each.name in homes()]
        for reason in {entry.reason for entry in gate.known} - {each.known for each in results}:
            counts["not in the run"] += 1
            print(f"not in the run: {reason}")
        clean = Interpreter(args.python, runner.info.engine_packages)
        examples = failing_examples(results, DOCS / "engines" / f"{backend.name}.md")
        for result in (*examples, *passing_sample(results, args.lines)[: args.passing]):
            if re.search(args.only, result.id):
                word, details = verdict(runner, clean, result, folder)
                if word == "MISSED":  # `gradspec repro` has a worker that no failure has spoilt.
                    runner.retire()
                    word, details = verdict(runner, clean, result, folder)
                if word == "MISSED" and is_unsteady(gate, result):
                    word = "is listed as unsteady"
                counts[word] += 1
                print(f"{word}: {result.name}[{result.variant}]: {details:.200}", flush=True)
        clean.group.close()
    print(", ".join(f"{count} {word}" for word, count in counts.items()))
    return int("MISSED" in counts)


if __name__ == "__main__":
    sys.exit(main())
