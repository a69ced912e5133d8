"""Records an item on a backend, and tries the script that comes of it."""

from __future__ import annotations

import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from gradspec.case import Case, Step, Variant
from gradspec.harness.guard import GuardedGroup
from gradspec.harness.judge import job_for, judge
from gradspec.harness.runner import BackendSpec, Runner
from gradspec.results.records import Result
from gradspec.worker.job import Observation, step_phase
from gradspec_tools.repro.script import Script, write_script
from gradspec_tools.repro.syntax import NoScript


def script_for(runner: Runner, case: Case, variant: Variant, result: Result) -> Script:
    """The script of an item that had this result, with as few of its steps as fail in that way."""
    if variant.ops:
        raise NoScript("it counts ops, which the adapter reads from the graph and no call gives")
    if not runner.info.engine_packages:
        raise NoScript(f"backend '{runner.spec.name}' does not name its engine_packages()")
    if result.missing:
        raise NoScript(f"the adapter declines it: {result.message}")
    for attempt, steps in enumerate(_choices_of_steps(variant, result)):
        if attempt:
            runner.retire()  # A failure can leave an engine's process corrupt.
        shortened = replace(variant, steps=steps)
        recorded, journal = _record(runner, case, shortened)
        if recorded.status == result.status:
            break
    if recorded.status == "error" != result.status:
        raise NoScript(f"it raises only while it is recorded: {recorded.message}")
    return write_script(journal, case, shortened, recorded, runner.spec, runner.info)


def _choices_of_steps(variant: Variant, result: Result) -> list[tuple[Step, ...]]:
    """The step that failed, alone if no state leads up to it, and then with those before it."""
    phases = [step_phase(index) for index in range(len(variant.steps))]
    steps = variant.steps
    if result.phase in phases:
        steps = steps[: phases.index(result.phase) + 1]
        if not (variant.program.states or variant.program.readers):
            return [steps[-1:], steps]
    return [steps, steps]


def _record(runner: Runner, case: Case, variant: Variant) -> tuple[Result, str]:
    with TemporaryDirectory(prefix="gradspec-") as folder:
        journal = Path(folder, "journal")
        journal.touch()
        reply = runner.request("record", job_for(case, variant), str(journal))
        seen = reply if isinstance(reply, Observation) else Observation(failure=reply)
        return judge(case, variant, seen), journal.read_text()


@dataclass(frozen=True)
class Trial:
    """How a run of a script ended. It has no status if it had to be killed."""

    status: int | None
    output: str

    def repeats(self, script: Script) -> bool:
        """Whether it passed, or failed, in the way that the recorded run did."""
        if script.result.status == "passed":
            return self.status == 0
        return self.status == 1 and all(sign in self.output for sign in script.signs)


def try_script(file: Path, spec: BackendSpec) -> Trial:
    """Run a script in the backend's interpreter."""
    python = str(Path(spec.python).expanduser()) if spec.python else sys.executable
    group, status = GuardedGroup(), None
    with TemporaryFile() as output:
        try:
            status = subprocess.run(
                [python, file.absolute()],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                process_group=group.id,
                timeout=spec.startup_timeout + spec.timeout,
            ).returncode
        except subprocess.TimeoutExpired:
            output.write(b"\nThe script did not end.")
        finally:
            group.close()
        output.seek(0)
        return Trial(status, output.read().decode(errors="replace"))
