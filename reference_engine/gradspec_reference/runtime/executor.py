"""Turns each block of a plan into a Python function, so a step is little more than kernel calls.

    def block0(v0, v1):
        v2 = k3(v0, c4); del v0
        v5 = k6(v2, v1); del v2, v1
        return (v5, )

The source holds only names made here: no text of the program reaches it.
"""

from __future__ import annotations

import traceback
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from gradspec import Block, Op, Value
from gradspec_reference.dialect import SIGNATURES
from gradspec_reference.runtime.context import Context, Kernel

_FILE = "<gradspec reference>"
_LONGEST_FUNCTION = 1000
"""In ops. While Python compiles a function, it needs several kilobytes for each of them."""


class Executor:
    """Calling it runs the program's body, given the objects for its external values."""

    def __init__(self, kernels: Mapping[str, Kernel], context: Context) -> None:
        self._kernels = kernels
        self._context = context
        self._globals: dict[str, Any] = {}
        self._global_names: dict[int, str] = {}
        self._names: dict[Value, str] = {}
        self._constants: set[Value] = set()
        self._ops_by_line: dict[str, dict[int, Op]] = {}
        program = context.plan.program
        self._main = self._function(program.body, program.externals)

    def __call__(self, externals: Iterable[Any]) -> Sequence[Any]:
        try:
            return self._main(*externals)  # type: ignore[no-any-return]
        except Exception as error:
            op = self._running_op(error)
            if op:
                error.add_note(f"in {op.name}, from line {op.line} of the program")
            raise

    def _running_op(self, error: Exception) -> Op | None:
        frames = [(f.f_code, line) for f, line in traceback.walk_tb(error.__traceback__)]
        for code, line in reversed(frames):
            if code.co_filename == _FILE:
                return self._ops_by_line[code.co_name].get(line)
        return None

    def _global(self, prefix: str, content: Any) -> str:
        """One name per object, however many ops share it: CPython is slow with many globals."""
        name = self._global_names.setdefault(id(content), f"{prefix}{len(self._global_names)}")
        self._globals[name] = content
        return name

    def _name(self, value: Value) -> str:
        return self._names.setdefault(value, f"v{len(self._names)}")

    def _list(self, values: Iterable[Value]) -> str:
        return "".join(f"{self._name(value)}, " for value in values)

    def _free(self, values: Iterable[Value]) -> str:
        names = self._list(value for value in values if value not in self._constants)
        return names and f"; del {names}"

    def _function(self, block: Block, captures: Sequence[Value]) -> Any:
        ops = []
        for op in self._context.plan.order[block]:
            if SIGNATURES[op.name].constant or op in self._context.plan.folded:
                self._make_constant(op)
            else:
                ops.append(op)
        parameters, results = (*block.args, *captures), block.results
        # A block that waits at an all_sum is a generator, which its parts could not be.
        if len(ops) <= _LONGEST_FUNCTION or any(op.name == "all_sum" for op in ops):
            return self._compiled(
                self._list(parameters), "pass", ops, f"return ({self._list(results)})"
            )
        starts = range(0, len(ops), _LONGEST_FUNCTION)
        parts = [self._part(ops[start : start + _LONGEST_FUNCTION]) for start in starts]
        names, yielded = [self._name(v) for v in parameters], [self._name(v) for v in results]

        def run(*arguments: Any) -> list[Any]:
            live = dict(zip(names, arguments, strict=True))
            for part in parts:
                part(live)
            return [live[name] if name in live else self._globals[name] for name in yielded]

        return run

    def _part(self, ops: Sequence[Op]) -> Any:
        """A stretch of a long block. It takes values out of a dict, and puts back the live ones."""
        made = dict.fromkeys(value for op in ops for value in op.results)
        used = dict.fromkeys(value for op in ops for value in op.uses())
        taken = [value for value in used if value not in made and value not in self._constants]
        dead = {value for op in ops for value in self._context.plan.dead_after.get(op, ())}
        kept = [value for value in (*taken, *made) if value not in dead]
        first = "".join(f"{name} = live.pop('{name}'); " for name in map(self._name, taken))
        last = "".join(f"live['{name}'] = {name}; " for name in map(self._name, kept))
        return self._compiled("live", f"{first}pass", ops, f"{last}pass")

    def _compiled(self, parameters: str, first: str, ops: Sequence[Op], last: str) -> Any:
        lines = [self._region_line(op) if op.regions else self._line(op) for op in ops]
        name = f"block{len(self._ops_by_line)}"
        self._ops_by_line[name] = dict(enumerate(ops, start=3))
        source = "\n ".join([f"def {name}({parameters}):", first, *lines, last])
        exec(compile(source, _FILE, "exec"), self._globals)
        return self._globals[name]

    def _make_constant(self, op: Op) -> None:
        """Run an op that gives the same in every step, and keep its result as a global."""
        operands = (self._globals[self._names[value]] for value in op.operands)
        self._names[op.result] = self._global("c", self._prepared(op)(*operands))
        self._constants.add(op.result)

    def _prepared(self, op: Op) -> Any:
        return self._kernels[op.name](op, self._context)

    def _line(self, op: Op) -> str:
        operands = self._list(op.operands)
        if op.name == "all_sum":
            call = f"yield {operands[:-2]}"
        else:
            call = f"{self._global('k', self._prepared(op))}({operands})"
        results = self._list(op.results)[:-2] or "_"
        return f"{results} = {call}{self._free(self._context.plan.dead_after.get(op, ()))}"

    def _region_line(self, op: Op) -> str:
        used = dict.fromkeys(op.captures())
        captures = [value for value in used if value not in self._constants]
        regions = self._global("r", [self._function(region, captures) for region in op.regions])
        dead = self._context.plan.dead_after.get(op, ())
        given_up = [value for value in dead if value in op.operands and value not in used]
        kernel = self._global("k", self._prepared(op))
        return (
            f"operands = [{self._list(op.operands)}]{self._free(given_up)}; "
            f"[{self._list(op.results)}] = {kernel}({regions}, operands, {self._list(captures)}); "
            f"del operands{self._free(value for value in dead if value not in given_up)}"
        )
