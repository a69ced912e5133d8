"""Writes the statements that hold no region and ask for no gradient."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from gradspec_tools.fuzz.choices import Choices
from gradspec_tools.fuzz.expressions import (
    MATRIX,
    SCALAR,
    VECTOR,
    Binding,
    ExpressionWriter,
    Flow,
    Kind,
    Shape,
    Term,
    type_text,
)

# What may not stand anywhere inside each region.
BANS = {
    "parallel_do": {"minimize"},
    "call": {"declare", "minimize"},
    "vmap": {"write", "minimize", "parallel_do"},
    "custom_gradient": {"declare", "read_state", "write", "minimize"},
}

# Indices to update, each with the shape of a value that fits there. They go by the tensor's shape,
# or by its rank if they fit any number of rows.
UPDATES: dict[Shape | int, dict[str, Shape]] = {
    1: {":1": SCALAR, "1:": SCALAR},
    2: {":, {i}": SCALAR, "1:": VECTOR},
    VECTOR: {"{i}": SCALAR, "-1": SCALAR, "...": VECTOR},
    MATRIX: {"{i}": VECTOR, "{i}, {i}": SCALAR, "-1": SCALAR, "::2": VECTOR, "1:, 0": VECTOR},
}


@dataclass(frozen=True)
class Function:
    """A decorated `def` that may be called again."""

    name: str
    kind: str
    parameters: tuple[Binding, ...]
    results: tuple[Binding, ...]
    words: frozenset[str] = frozenset()
    """The names in its source, and in that of the functions that it calls."""
    captures: tuple[Binding, ...] = ()


@dataclass
class OpenBlock:
    path: tuple[str, ...] = ()
    """The regions around it, outermost first."""
    writable: list[str] = field(default_factory=list)
    """The names that it may bind again: its own, and the results or carries of its region."""
    elastic: set[str] = field(default_factory=set)
    """Those of them that may change their number of rows."""
    functions: list[Function] = field(default_factory=list)


class StatementWriter(ExpressionWriter):
    def __init__(self, choose: Choices, enabled: Collection[str], unsupported: Collection[str]):
        super().__init__(choose, enabled, unsupported)
        self.lines: list[str] = []
        self.block = OpenBlock()
        self.states: list[str] = []
        self.reads: dict[str, int] = {}
        """How many batches a step takes from each reader."""

    def emit(self, line: str) -> None:
        self.lines.append("    " * len(self.block.path) + line)

    def may(self, what: str) -> bool:
        return not any(what in BANS.get(region, ()) for region in self.block.path)

    def define(self, prefix: str, shape: Shape, term: Term, kind: Kind = "tensor") -> Binding:
        name = self.fresh(prefix)
        self.emit(f"{name} = {term.text}")
        self.block.writable.append(name)
        if shape[1:] == VECTOR and "dynamic_shape" in self.enabled:
            self.block.elastic.add(name)
        return self.bind(name, shape, term.flow, kind)

    def maybe_flag(self, name: str, percent: int = 20) -> None:
        """`name` must hold a value of this block that nothing has used."""
        binding = self.scope[name]
        allowed = "stop_gradient_flag" in self.enabled and not binding.is_array
        if allowed and self.choose.chance(percent):
            stops = binding.flow.live and not self.choose.chance(20)
            self.emit(f"{name}.stop_gradient = {stops}")
            self.scope[name] = replace(binding, flow=replace(binding.flow, live=not stops))

    def tensors(self, shape: Shape | None = None) -> list[Binding]:
        tensors = [binding for binding in self.scope.values() if binding.kind == "tensor"]
        return [binding for binding in tensors if shape in (None, binding.shape)]

    # Values

    def new_value(self) -> None:
        shape = self.some_shape()
        self.maybe_flag(self.define("a", shape, self.expression(shape)).name)

    def new_leaf(self) -> None:
        shape = self.some_shape()
        binding = self.define("a", shape, self.fill("stop_gradient({A})", shape))
        self.emit(f"{binding.name}.stop_gradient = False")
        self.bind(binding.name, shape, Flow(live=True), leaf=True)

    def rebind(self, name: str | None = None) -> None:
        if not (name or self.block.writable):
            return self.new_value()
        old = self.scope[name or self.choose.one_of(self.block.writable)]
        if old.is_array:
            return self.write_array(old)
        if "aliased_result" in self.enabled and self.choose.chance(30) and self._alias(old):
            return None
        if "index_update" in self.enabled and old.shape and self.choose.chance(35):
            return self._update(old)
        shape, term = old.shape, self.expression(old.shape)
        if old.name in self.block.elastic and self.choose.chance(50):
            row = self.expression(VECTOR, 0)
            grown = f"concat([{old.name}, expand_dims({row.text}, axis=0)])"
            shape = (self.fresh("rows"), *VECTOR)
            resized = [Term(grown, old.flow | row.flow), Term(f"({term.text})[1:]", term.flow)]
            term = self.choose.one_of(resized)
        elif old.identity not in term.flow.sources and not self.choose.chance(35):
            operator = self.choose.one_of("*+")
            term = Term(f"{old.name} {operator} ({term.text})", old.flow | term.flow)
        loops = sum(region in ("for", "while") for region in self.block.path)
        damped = self.choose.chance(min(35 * loops, 90))  # Repeated products would overflow.
        self.emit(f"{old.name} = sin({term.text})" if damped else f"{old.name} = {term.text}")
        self.bind(old.name, shape, term.flow)
        return self.maybe_flag(old.name, 15)

    def _alias(self, old: Binding) -> bool:
        others = [binding for binding in self.tensors(old.shape) if binding is not old]
        if not others:
            return False
        other = self.pick(others)
        if other.name in self.block.writable and self.choose.chance(40):
            self.emit(f"{old.name}, {other.name} = {other.name}, {old.name}")
            self.scope[other.name] = replace(old, name=other.name)
        else:
            self.emit(f"{old.name} = {other.name}")
        self.scope[old.name] = replace(other, name=old.name)
        return True

    def update(self) -> None:
        """Often the old tensor keeps another name, under which it must stay as it was."""
        shaped = [binding for binding in self.tensors() if binding.shape]
        old = self.pick(shaped) if shaped else self.define("a", VECTOR, self.expression(VECTOR, 1))
        if old.name not in self.block.writable or self.choose.chance(40):
            name = self.define("a", old.shape, Term(old.name, old.flow)).name
            self.unread.add(old.identity)
            old = self.scope[name]
        self._update(old)

    def _update(self, old: Binding) -> None:
        forms = UPDATES.get(old.shape, {}) | UPDATES[len(old.shape)]
        index, shape = self.choose.one_of(list(forms.items()))
        value, operator = self.expression(shape, 1), self.choose.one_of(["=", "+=", "=", "*="])
        self.emit(f"{old.name}[{self.fill(index).text}] {operator} {value.text}")
        self.bind(old.name, old.shape, old.flow | value.flow)
        self.maybe_flag(old.name, 10)

    def mask(self) -> None:
        source = self.define("a", MATRIX, self.expression(MATRIX, self.choose.below(2)))
        test = self.fill(f"{source.name}[:, {{i}}] > {{t}}").text
        self.unread.discard(source.identity)
        self.define("a", (self.fresh("rows"), *VECTOR), Term(f"{source.name}[{test}]", source.flow))

    def all_sum(self) -> None:
        shape = self.choose.one_of([SCALAR, VECTOR])
        text, flow = self.fill("all_sum({a})", shape, 2)
        self.define("a", shape, Term(text, flow | Flow(summed=True)))

    # Arrays

    def new_array(self) -> None:
        shape = self.choose.one_of([SCALAR, VECTOR])
        empty = f"array({type_text(shape)})"
        if self.choose.chance(25):
            self.define("t", shape, Term(empty), "empty array")
        else:
            self.define("t", shape, self.fill(f"array_write({empty}, 0, {{a}})", shape), "array")

    def use_array(self) -> None:
        arrays = [binding for binding in self.scope.values() if binding.is_array]
        if not arrays or self.choose.chance(15):
            return self.new_array()
        old = self.choose.one_of(arrays)
        return self.write_array(old, old.name not in self.block.writable or self.choose.chance(25))

    def write_array(self, old: Binding, keep_old: bool = False) -> None:
        index = f"array_length({old.name})"
        if old.kind == "array" and self.choose.chance(50):
            index = self.choose.one_of(self.positions_in(old.name))
        value = self.expression(old.shape, 1)
        term = Term(f"array_write({old.name}, {index}, {value.text})", old.flow | value.flow)
        if keep_old:
            self.define("t", old.shape, term, "array")
        else:
            self.emit(f"{old.name} = {term.text}")
            self.bind(old.name, old.shape, term.flow, old.kind)

    # State and readers

    def declare_state(self, kind: Kind | None = None) -> None:
        kind = kind or ("variable" if self.choose.chance(40) else "parameter")
        shape = self.choose.one_of([SCALAR, VECTOR])
        name = self.fresh("w" if kind == "parameter" else "s")
        initial = self.choose.numbers([2] * len(shape)).tolist()
        self.emit(f"{name} = {kind}({type_text(shape)}, init={initial})")
        self.states.append(name)
        self.bind(name, shape, Flow(live=kind == "parameter"), kind, leaf=kind == "parameter")
        self.maybe_flag(name, 8 if kind == "parameter" else 0)

    def assignment(self) -> tuple[Shape, str]:
        state = self.choose.one_of([b for b in self.scope.values() if b.is_state])
        forms = [f"{state.name} + sin({{a}})", f"sin({state.name} + {{a}})", "{a}"]
        value = self.fill(self.choose.one_of(forms), state.shape)
        self.unread.add(state.identity)
        return state.shape, f"assign({state.name}, {value.text})"

    def assign_state(self) -> None:
        shape, call = self.assignment()
        if self.choose.chance(20):
            self.define("a", shape, Term(call))
        else:
            self.emit(call)

    def snapshot(self) -> None:
        state = self.choose.one_of([b for b in self.scope.values() if b.is_state])
        self.maybe_flag(self.define("a", state.shape, Term(state.name, state.flow)).name)

    def batch_norm(self) -> None:
        mean, var = self.fresh("mean"), self.fresh("var")
        self.emit(f"{mean} = variable(float[2], init=0.0)")
        self.emit(f"{var} = variable(float[2], init=1.0)")
        self.states += [mean, var]
        training = not self.choose.chance(20)
        call = f"batch_norm({{m}}, {mean}, {var}, training={training}, momentum=0.5, eps=0.001)"
        self.define("a", MATRIX, self.fill(call))

    def read_batch(self) -> None:
        reader = self.choose.one_of(["r1", "r1", "r2"])
        self.reads[reader] = self.reads.get(reader, 0) + 1
        self.define("b", VECTOR, Term(f"read({reader})"))
