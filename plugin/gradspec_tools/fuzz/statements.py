"""Writes the statements that hold no region."""

from __future__ import annotations

from collections.abc import Collection, Sequence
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

# Adam's eps is large, since the rounding of a gradient near zero is divided by it.
OPTIMIZERS = {"sgd": "sgd({})", "momentum": "momentum({}, 0.5)", "adam": "adam({}, eps=0.1)"}


@dataclass
class OpenBlock:
    path: tuple[str, ...] = ()
    """The regions around it, outermost first."""
    writable: list[str] = field(default_factory=list)
    """The names that it may bind again: its own, and the results or carries of its region."""
    elastic: set[str] = field(default_factory=set)
    """Those of them that may change their number of rows."""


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

    # Gradients

    def request_gradient(self) -> None:
        trainable = any(binding.kind == "parameter" for binding in self.scope.values())
        forms = {
            "grad": 4,
            "append_backward": 0 if self.block.path else 1,
            "minimize": 4 if trainable and "parallel_do" not in self.block.path else 0,
        }
        forms = {form: weight for form, weight in forms.items() if weight and form in self.enabled}
        usable = {
            name: binding
            for name, binding in self.scope.items()
            if not binding.flow.summed
            and ("higher_order" in self.enabled or not binding.flow.derived)
        }
        if forms:
            whole, self.scope = self.scope, usable
            write = {"grad": self._grad, "minimize": self._minimize}
            results = write.get(self.choose.weighted(forms), self._append_backward)()
            self.scope = whole
            for name, shape, flow in results:
                self.block.writable.append(name)
                self.bind(name, shape, flow | Flow(derived=True))

    def target(self, shape: Shape) -> Term:
        """A target made of the values that nothing has read yet, such as a region's results."""
        unread = [b for b in self.scope.values() if b.identity in self.unread]
        text, flow = self.expression(shape, self.choose.below(2))
        factors = [b for b in unread if b.identity in self.unread][-2:]
        computed = [b for b in self.tensors() if len(b.flow.sources) > 1]
        if self.block.path and computed and self.choose.chance(70):
            factors.append(computed[0])  # The oldest, so that the path leaves the regions.
        for binding in factors:
            self.unread.discard(binding.identity)
            term = self.convert(binding, shape)
            text, flow = f"({text}) {self.choose.one_of('*+')} {term.text}", flow | term.flow
        return Term(text, flow)

    def _named(self, flow: Flow) -> list[Binding]:
        """The values that a request on a target with this flow may name."""
        # What a gradient's own gradient is at an intermediate is left open.
        inner = "grad_of_intermediate" in self.enabled and not flow.derived
        named = [
            binding
            for binding in self.scope.values()
            if binding.leaf or (inner and binding.kind == "tensor" and binding.flow.live)
        ]
        reached = [binding for binding in named if binding.identity in flow.sources]
        return reached if reached and not self.choose.chance(12) else named

    def _no_grad(self, flow: Flow, spared: Sequence[Binding] = ()) -> str:
        if "no_grad" not in self.enabled or not self.choose.chance(60):
            return ""
        named = self._named(flow)
        cut = self.choose.one_of([b for b in named if b not in spared] or named)
        return f", no_grad=[{cut.name}]"

    def _grad(self) -> list[tuple[str, Shape, Flow]]:
        shapes = [self.some_shape() for _ in range(2 if self.choose.chance(15) else 1)]
        targets = [self.target(shape) for shape in shapes]
        flow = targets[0].flow | targets[-1].flow
        wrt = self.choose.some_of(self._named(flow), 3)
        options = self._no_grad(flow, wrt)
        if self.choose.chance(20):
            seeds = [self.expression(shape, 0) for shape in shapes]
            options = f", seeds={_listed([seed.text for seed in seeds])}{options}"
            flow |= seeds[0].flow | seeds[-1].flow
        names = [self.fresh("g") for _ in wrt]
        arguments = f"{_listed([t.text for t in targets])}, {_listed([b.name for b in wrt])}"
        self.emit(f"{', '.join(names)} = grad({arguments}{options})")
        return [(name, binding.shape, flow) for name, binding in zip(names, wrt, strict=True)]

    def _append_backward(self) -> list[tuple[str, Shape, Flow]]:
        loss = self.target(SCALAR)
        self.emit(f"append_backward({loss.text}{self._no_grad(loss.flow)})")
        leaves = self.choose.some_of([b for b in self.scope.values() if b.leaf], 3)
        names = [self.fresh("g") for _ in leaves]
        self.emit(f"{', '.join(names)} = {', '.join(f'{leaf.name}.grad' for leaf in leaves)}")
        # The .grad of a flagged leaf is a constant.
        return [
            (name, leaf.shape, loss.flow if leaf.flow.live else Flow())
            for name, leaf in zip(names, leaves, strict=True)
        ]

    def _minimize(self) -> list[tuple[str, Shape, Flow]]:
        loss = self.target(SCALAR)
        known = [text for name, text in OPTIMIZERS.items() if name in self.enabled]
        rate = self.fill("sigmoid({S})").text if self.choose.chance(20) else "0.25"
        optimizer = self.choose.one_of(known or [OPTIMIZERS["sgd"]]).format(rate)
        self.emit(f"minimize({loss.text}, {optimizer}{self._no_grad(loss.flow)})")
        return []


def _listed(texts: Sequence[str]) -> str:
    return texts[0] if len(texts) == 1 else f"[{', '.join(texts)}]"
