"""Parses a journal into a syntax tree, less the lines that only answered the adapter."""

from __future__ import annotations

import ast
import json
from collections import defaultdict
from typing import Any, NamedTuple

from gradspec.recording.journal import TOP
from gradspec_tools.repro import syntax
from gradspec_tools.repro.syntax import Block, NoScript, loads, statements, verbatim

NOT_REACHED = "sys.exit(0)  # The engine did not get this far."
NOT_WITHHELD = "sys.exit(0)  # What follows is for an engine that gives no gradient here."


class Raised(NamedTuple):
    type: str
    message: str


class Line(NamedTuple):
    variable: str
    kind: str
    node: ast.stmt


class Recording:
    """With `guarded`, the script ends well once the engine gives a gradient that it withheld."""

    def __init__(self, journal: str, guarded: bool) -> None:
        self.module = ast.Module([], [])
        self.phases: dict[str, Block] = {}
        self.notes: dict[str, dict[str, Any]] = defaultdict(dict)
        """For each note of the journal, what it first said of each variable."""
        self.imports: list[tuple[str, str, str]] = []
        self.outputs: dict[tuple[str, str], ast.expr] = {}
        """By phase and subject, such as "fetch dx"."""
        self.failures: dict[str, Raised | None] = {}
        """For each phase that failed, the engine's error, or None if it was the adapter's own."""
        self.reads: set[ast.stmt] = set()
        self.inspected: set[str] = set()
        """The variables that the adapter asked about."""
        self.is_guarded = False

        self._guarded, self._phase = guarded, ""
        self._open: dict[int, list[Block]] = {}
        self._lines: dict[int, list[Line]] = defaultdict(list)
        self._functions: dict[str, ast.If] = {}
        self._suspected: dict[int, list[ast.stmt]] = defaultdict(list)
        self._dropped: set[ast.stmt] = set()
        self._fatal: set[str] = set()
        self._has_ended = False
        for text in journal.split("\n")[:-1]:  # A crash may have cut the last line short.
            event, *details = json.loads(text)
            if handler := getattr(self, f"_on_{event}", None):
                handler(*details)
            elif details[1:] != [None]:
                self.notes[event].setdefault(details[0], details[1:])
        self._finish()

    def note(self, kind: str, variable: str) -> str | None:
        return str(self.notes[kind][variable][0]) if variable in self.notes[kind] else None

    def variable(self, hint: str = "") -> str:
        """A new one. Those of the journal have no leading zero."""
        variable = f"_0{len(self.notes['hint'])}"
        self.notes["hint"][variable] = [hint]
        return variable

    def _on_phase(self, phase: str) -> None:
        self.module.body.append(group := syntax.group(phase))
        self._phase, self.phases[phase], self._open[TOP] = phase, group.body, [group.body]
        self._suspected[TOP].clear()

    def _on_line(self, frame: int, variable: str, kind: str, source: str) -> None:
        [node] = statements(f"if {source}: pass" if kind == "guard" else source)
        suspected = self._suspected[frame]
        if isinstance(node, ast.If):
            node.body = [ast.Expr(verbatim(NOT_WITHHELD))]
            self._dropped.add(node)
            suspected.append(node)
            if source.endswith("is not None"):
                self._keep_guards(frame)
        elif kind == "call" and ".zeros_like(" in source:
            self._keep_guards(frame)
        elif kind == "call":  # What the adapter goes on to use has not been withheld.
            suspected[:] = [each for each in suspected if set(loads(each)).isdisjoint(loads(node))]
        self._open[frame][-1].append(node)
        self._lines[frame].append(Line(variable, kind, node))

    def _keep_guards(self, frame: int) -> None:
        if self._guarded and self._suspected[frame]:
            self._dropped.difference_update(self._suspected.pop(frame))
            self.is_guarded = True

    def _on_def(self, frame: int, variable: str) -> None:
        self._functions[variable] = syntax.group(variable)
        self._open[frame][-1].append(self._functions[variable])

    def _on_called(self, variable: str, frame: int, parameters: str) -> None:
        trace: Any = statements(f"def {variable}({parameters}): pass")[0]
        trace.body.clear()
        self._functions[variable].body.append(trace)
        self._open[frame] = [trace.body]

    def _on_enter(self, frame: int, context: str, variable: str) -> None:
        node: Any = statements(f"with {context} as {variable}: pass")[0]
        node.body.clear()
        self._open[frame][-1].append(node)
        self._open[frame].append(node.body)

    def _on_exit(self, frame: int) -> None:
        self._open[frame].pop()

    def _on_import(self, path: str, name: str, statement: str) -> None:
        self.imports.append((path, name, statement))

    def _on_output(self, subject: str, code: str) -> None:
        output = self.outputs[self._phase, subject] = ast.parse(code, mode="eval").body
        self.notes["kept"] |= {variable: [] for variable in loads(output)}
        if not loads(output):
            self._keep_guards(TOP)

    def _on_failed(self, type: str) -> None:
        raised = self.notes["raised"].get(self._ended(TOP))
        self.failures[self._phase] = Raised(*raised) if raised else None

    def _on_end(self) -> None:
        self._has_ended = True

    def _on_lost(self, why: str) -> None:
        raise NoScript(f"the adapter cannot be recorded, since {why}")

    def _ended(self, frame: int) -> str:
        """Find the line at which a frame was cut short. The adapter caught any earlier error."""
        for line in reversed(self._lines[frame]):
            is_call = line.kind == "call" and line.variable not in self.notes["answered"]
            if is_call or line.variable in self.notes["raised"]:
                self._fatal.add(line.variable)
                return line.variable
        return ""

    def _finish(self) -> None:
        for frame, (body, *_) in self._open.items():
            if frame != TOP and not (body and isinstance(body[-1], ast.Return)):
                self._ended(frame)
                body.append(ast.Expr(verbatim(NOT_REACHED)))
        self.inspected.update(self.notes["asked"])
        for lines in self._lines.values():
            for variable, kind, node in lines:
                if variable in self.notes["answered"] and isinstance(node, ast.Assign):
                    self.inspected.update(loads(node))
                    self._dropped.add(node)
                elif variable in self.notes["raised"] and variable in self._fatal:
                    self.notes["kept"][variable] = []
                elif variable in self.notes["raised"] or variable in self.notes["idle"]:
                    self._dropped.add(node)
                elif kind == "read":
                    self.reads.add(node)
        if not self._has_ended:  # The process was lost, and a read may have waited for the engine.
            self.reads.difference_update(lines[-1].node for lines in self._lines.values() if lines)
        syntax.rewrite_blocks(self.module, lambda node: [] if node in self._dropped else [node])
