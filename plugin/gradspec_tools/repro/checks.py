"""Adds what a recording lacks: the comparison with what is right, and the exit status."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterator
from typing import Any

import numpy as np

from gradspec.case import DEFAULT_TOLERANCES, Case, Expected, Step, Variant
from gradspec.errors import Unsupported
from gradspec.ir.types import NUMPY_NAMES
from gradspec.recording import literals
from gradspec.results.records import Result
from gradspec.text import gist, printable
from gradspec.worker.job import COMPILE, step_phase
from gradspec_tools.repro import syntax
from gradspec_tools.repro.reading import Recording
from gradspec_tools.repro.syntax import Block, NoScript, loads, statements

DIFFERS = """
def differs(name, got, dtype, right, **limits):
    got, right = map(numpy.asarray, [got, right])
    print(f"{name}: got {got.dtype} {got.tolist()}, right {dtype} {right.tolist()}")
    agree = numpy.allclose if limits else numpy.array_equal
    return not ((got.dtype.name, got.shape) == (dtype, right.shape) and agree(got, right, **limits))
"""

EXPECTING = """
try: pass
except Exception as error: print(f"got {error!r:.300}, RIGHT")
else: sys.exit("got no error, RIGHT")
"""

IN_A_CHILD = """
if "--child" not in sys.argv:
    status = subprocess.run([sys.executable, __file__, "--child"]).returncode
    sys.exit(f"got exit status {status}, right 0" if status else 0)
"""


class Checks:
    """A failing item's script checks only what was wrong, and a passing one's checks all."""

    def __init__(self, recording: Recording, case: Case, variant: Variant, result: Result) -> None:
        self._recording, self._case, self._result = recording, case, result
        self._steps = {step_phase(k): step for k, step in enumerate(variant.steps or [Step()])}
        self._comparisons: Block = []
        self._has_several = False
        self.signs: list[str] = []
        """What the script prints if it fails as the item does."""

    def add_comparisons(self) -> None:
        """They come before pruning, since they use the outputs."""
        wrong = {(each.phase, each.subject) for each in self._result.mismatches}
        chosen = [
            (phase, name, self._recording.outputs[key], expected)
            for phase, step in self._steps.items()
            for kind, values in (("fetch", step.fetch), ("state", step.state))
            for name, expected in values.items()
            if (key := (phase, f"{kind} {name}")) in self._recording.outputs
            if key in wrong or self._result.status == "passed"
        ]
        self._has_several = len(chosen) > 1
        for phase, name, output, expected in chosen:
            title = name if len(self._steps) == 1 else f"{name} in {phase}"
            lines = self._comparison(title, self._got(phase, name, output), expected)
            self._recording.phases[phase] += lines
            self._comparisons += lines
            self.signs = [f"{title}: got "]

    def _got(self, phase: str, name: str, output: ast.expr) -> str:
        got = self._converted(self._recording.phases[phase], output)
        if not loads(got) and self._result.status != "passed" and not self._recording.is_guarded:
            raise NoScript(f"the adapter gives a value for '{name}' that is not its engine's")
        for variable in loads(got)[:1]:
            self._recording.notes["name"].setdefault(variable, [name])
        return ast.unparse(got)

    def _comparison(self, title: str, got: str, expected: Expected) -> Block:
        dtype, right, limits = NUMPY_NAMES[expected.dtype], _right(expected), ""
        if expected.dtype in DEFAULT_TOLERANCES:
            rtol, atol = self._case.tolerance or DEFAULT_TOLERANCES[expected.dtype]
            limits = f", rtol={rtol}, atol={atol}"
            limits += ", equal_nan=True" if np.isnan(expected.value).any() else ""
        if self._has_several:
            assign = "|=" if self._comparisons else "="
            return statements(
                f"wrong {assign} differs({title!r}, {got}, {dtype!r}, {right}{limits})"
            )
        agree = f"numpy.allclose(got, right{limits})" if limits else "(got == right).all()"
        values = f"{{got.dtype}} {{got.tolist()}}, right {dtype} {{right.tolist()}}"
        return statements(
            f"""
            got, right = numpy.asarray({got}), numpy.asarray({right})
            print({f"{title}: got"!r}, f"{values}")
            wrong = not (got.dtype.name == {dtype!r} and got.shape == right.shape and {agree})
            """
        )

    def _converted(self, block: Block, got: ast.expr) -> ast.expr:
        """An output's expression, with the conversions to NumPy that led to it written in."""
        got = copy.deepcopy(got)
        for line in reversed(list(syntax.leaves(block))):
            match line:
                case ast.Assign([ast.Name(name)], ast.Call() as value) if loads(got) == [name]:
                    if line in self._recording.reads and loads(value):
                        use = next(part for part in ast.walk(got) if syntax.name_of(part) == name)
                        syntax.replace(holder := ast.Expr(got), use, copy.deepcopy(value))
                        got = holder.value
        match got:
            case ast.Call(function, [inner]) if ast.unparse(function) == "numpy.asarray":
                return inner
        return got

    def body(self, timeout: float) -> Block:
        """The phases one after the other, with all that makes the exit status."""
        body = [*self._opening(timeout), *self._phases()]
        if self._comparisons:
            if self._has_several:
                return [*statements(DIFFERS), *body, *statements("sys.exit(wrong)")]
            verdict: Any = self._comparisons[-1]
            if body[-1] == self._comparisons[-1]:
                return [*body[:-1], *statements(f"sys.exit({ast.unparse(verdict.value)})")]
            return [*body, *statements("sys.exit(wrong)")]
        if self._result.status in ("error", "unsupported"):
            self.signs = self._error_signs(self._result.phase or COMPILE)
        return [*body, *statements("print('The engine ran to the end.')")]

    def _opening(self, timeout: float) -> Block:
        if self._result.status == "crashed":
            # If what died was a compiler that the engine started, its Python only raises.
            by_signal = "worker was killed" in self._result.message
            self.signs = ["got exit status -" if by_signal else "got exit"]
            return statements(IN_A_CHILD)
        if self._result.status == "timeout":
            self.signs = ["Timeout ("]
            return statements(f"faulthandler.dump_traceback_later({timeout:g}, exit=True)")
        return []

    def _phases(self) -> Iterator[ast.stmt]:
        phases = dict(self._recording.phases)
        if self._case.raises:  # It may fail to compile, or to run.
            last = list(phases)[-1]
            phases[last] = phases.pop(COMPILE) + phases.get(last, [])
        for phase, block in phases.items():
            step = self._steps.get(phase, Step())
            error = self._case.raises if self._case.raises and phase == last else step.raises
            calls = [line for line in block if line not in self._comparisons]
            by_adapter = self._recording.failures.get(phase, True) is None
            yield from self._expecting(error, phase, calls) if error and not by_adapter else calls
            yield from (line for line in block if line in self._comparisons)

    def _expecting(self, error: str, phase: str, block: Block) -> Block:
        """The calls of a phase in which the engine ought to raise."""
        is_wrong = any((phase, "raises") == (m.phase, m.subject) for m in self._result.mismatches)
        right = f"right an error: {error.replace('_', ' ')}"
        source = EXPECTING.replace("RIGHT", right)
        if not (is_wrong or self._result.status == "passed"):
            source = "with contextlib.suppress(Exception): pass"
        attempt: Any = statements(source)[0]
        attempt.body = block or attempt.body
        if is_wrong:
            self.signs = ["got no error"]
            if raised := self._recording.failures.get(phase):
                self.signs = self._error_signs(phase)
                again = f"if type(error).__name__ == {raised.type!r}: raise"
                attempt.handlers[0].body += statements(again)
        return [attempt]

    def _error_signs(self, phase: str) -> list[str]:
        raised = self._recording.failures.get(phase)
        # An adapter that declines inside a traced function fails the engine's call around it.
        if not raised or raised.type == Unsupported.__name__:
            raise NoScript(f"no call of the engine fails, only the adapter: {self._result.message}")
        words = gist(printable(raised.message)).split()
        return ["Traceback", raised.type, *filter(str.isalpha, words)]


def _right(expected: Expected) -> str:
    value = np.asarray(expected.value)
    return literals.elements(value) if 0 < value.size <= 100 else literals.array(value)
