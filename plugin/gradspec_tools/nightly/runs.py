"""One run of one backend, in a pytest of its own, so that nothing it does can stop the night."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from collections.abc import Collection, Sequence
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path

from gradspec.errors import LoadError
from gradspec.harness.environment import describe_backend
from gradspec.harness.guard import GuardedGroup
from gradspec.results.records import Result, Run, SuiteRecord, read_results
from gradspec.suite import SUITE_VERSION, suite_hash
from gradspec_tools.nightly.config import Target

SHOWN_OUTPUT_LINES = 15


def run_pytest(target: Target, kind: str, extra: Sequence[str] = ()) -> Run:
    """However pytest ends, there is a run; one that did not finish says why."""
    started = datetime.now(UTC)
    with tempfile.TemporaryDirectory(prefix="gradspec-nightly-") as scratch:
        results, log = Path(scratch, "results.json"), Path(scratch, "output")
        command = [sys.executable, "-m", "pytest", "-q", "--tb=line", "--color=no"]
        command += [*target.arguments[kind], *extra, f"--gradspec-json={results}"]
        command += ["-o", f"cache_dir={Path(scratch, 'cache')}"]
        # The output goes to a file, since a stray child of the engine could hold a pipe open.
        with log.open("wb") as output, ExitStack() as stack:
            group = stack.enter_context(closing(GuardedGroup())) if os.name == "posix" else None
            ended = subprocess.run(
                command,
                cwd=target.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                process_group=group.id if group else None,
            )
        try:
            run = read_results(results)
        except (LoadError, OSError):
            suite = SuiteRecord(version=SUITE_VERSION, hash=suite_hash())
            backend = describe_backend(target.spec)
            run = Run(complete=False, backend=backend, suite=suite, started=started)
        last_words = log.read_text("utf-8", "replace").strip().splitlines()[-SHOWN_OUTPUT_LINES:]
    cause = "\n".join([f"pytest stopped early, with status {ended.returncode}", *last_words])
    error = run.error or (None if run.complete else cause)
    return run.model_copy(update={"kind": kind, "error": error})


def time_again(target: Target, run: Run, suspects: Collection[str]) -> Run:
    """Time some workloads in a fresh process, and keep each one's lower ratio.

    A process can be slow for as long as it lives, by where its memory happened to fall, and no
    interval from within it can show that. A real slow-down is there both times.
    """
    second = run_pytest(target, "benchmarks", ["-k", " or ".join(suspects)])
    again = {result.id: result for result in second.results if result.key in suspects}
    results = tuple(min(first, again.get(first.id, first), key=_ratio) for first in run.results)
    return run.model_copy(update={"results": results})


def _ratio(result: Result) -> float:
    timed = result.benchmark
    return timed.ratio.value if timed and timed.ratio else float("inf")
