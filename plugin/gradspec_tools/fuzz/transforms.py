"""Writes calls, custom gradients, `recompute` and `vmap`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import reduce
from operator import or_

from gradspec_tools.fuzz.expressions import (
    SCALAR,
    VECTOR,
    Binding,
    Flow,
    Kind,
    Shape,
    Term,
    is_static,
)
from gradspec_tools.fuzz.regions import BODY_SIZES, RegionWriter
from gradspec_tools.fuzz.statements import Function


class TransformWriter(RegionWriter):
    rows: frozenset[str] = frozenset()
    """The names that a `vmap` has bound to rows."""

    def region_writers(self) -> dict[str, Callable[[], None]]:
        return super().region_writers() | {
            "call": self.call,
            "custom_gradient": self.custom_gradient,
            "recompute": self.recompute,
            "vmap": self.vmap,
        }

    def recompute(self) -> None:
        results, before = self.results(), dict(self.scope)
        self.emit("with recompute():")
        with self.inside("recompute", results) as scope:
            self.body(results, 100)
            if self.choose.chance(35):
                self.new_value()
                results = [*results, self.block.writable[-1]]
        for name in results:
            if name not in before:
                self.block.writable.append(name)
            if scope[name] is not before.get(name):
                self.bind(name, scope[name].shape, scope[name].flow, scope[name].kind)
                self.maybe_flag(name, 12)

    def vmap(self) -> None:
        if not any(binding.shape for binding in self.tensors()):
            self.define("a", VECTOR, self.expression(VECTOR, 0))
        first = self.pick(binding for binding in self.tensors() if binding.shape)
        alike = [binding for binding in self.tensors() if binding.shape[:1] == first.shape[:1]]
        wholes = [first, self.pick(alike)] if self.choose.chance(35) else [first]
        rows = {self.fresh("u"): whole for whole in wholes}
        self.emit(f"with vmap({', '.join(whole.name for whole in wholes)}) as ({', '.join(rows)}):")
        self.rows |= set(rows)
        results: dict[str, tuple[Shape, Flow]] = {}
        with self.inside("vmap", ()):
            for name, whole in rows.items():
                self._bind_argument(name, whole.shape[1:], whole.flow)
            self._fill_body(60)
            for shape in self.choose.some_of([SCALAR, VECTOR], 2):
                text, flow = self.yielded(shape)
                self.emit(f"{(name := self.fresh('a'))} = {text}")
                results[name] = (first.shape[0], *shape), _through(flow, [w.flow for w in wholes])
        for name, (shape, flow) in results.items():
            self.block.writable.append(name)
            self.bind(name, shape, flow)
            self.maybe_flag(name, 12)

    def _fill_body(self, percent: int) -> None:
        """Some statements, after a region with this chance."""
        if (regions := self.regions()) and self.choose.chance(percent):
            self.choose.weighted(regions)()
        self.statements(self.choose.one_of(BODY_SIZES))

    def predicate(self) -> str:
        rows = [binding for binding in self.scope.values() if binding.name in self.rows]
        if not (rows and self.choose.chance(70)):
            return super().predicate()
        return self.fill(f"{self.convert(self.choose.one_of(rows), SCALAR).text} > {{t}}").text

    def trip_count(self) -> str:
        """In a `vmap`, the rows often make different numbers of trips."""
        may_vary = "vmap" in self.block.path and "dynamic_trip_count" in self.enabled
        if not (may_vary and self.choose.chance(50)):
            return super().trip_count()
        count = self.fresh("n")
        self.emit(f"{count} = astype({self.predicate()}, i64) * 2 + {self.choose.below(2)}")
        return count

    # Functions

    def call(self) -> None:
        """Engines go wrong where calls share a function, so most are called more than once."""
        if not (self._callable() and self.choose.chance(60)):
            self._define_function()
            if self.choose.chance(40):
                return
        self._call_again("call")

    def _define_function(self) -> None:
        arguments = self._arguments(self.scope.values())
        name, outer, start = self.fresh("f"), dict(self.scope), len(self.lines)
        parameters = {self.fresh("u"): argument for argument in arguments}
        self.emit("@function")
        self.emit(f"def {name}({', '.join(parameters)}):")
        with self.inside("call", ()):
            results = self._function_body(parameters)
        words = set(re.findall(r"\w+", "\n".join(self.lines[start:])))
        called = [function for function in self.block.functions if function.name in words]
        captured = {word for function in called for word in function.words} | words
        function = Function(
            name,
            "call",
            tuple(arguments),
            tuple(results),
            frozenset(captured),
            tuple(binding for binding in outer.values() if binding.name in captured),
        )
        self._call(function, [Term(argument.name, argument.flow) for argument in arguments])
        self.block.functions.append(function)

    def custom_gradient(self) -> None:
        if self._callable("custom_gradient") and self.choose.chance(50):
            return self._call_again("custom_gradient")
        static = [b for b in self.scope.values() if is_static(b.shape) and not b.is_array]
        arguments = self._arguments(static or [self.define("a", SCALAR, self.expression(SCALAR))])
        shapes = self.choose.some_of([arguments[0].shape, SCALAR, VECTOR], 2)
        rule, name = self._rule(arguments, shapes), self.fresh("f")
        parameters = {self.fresh("u"): argument for argument in arguments}
        self.emit(f"@custom_gradient({rule})")
        self.emit(f"def {name}({', '.join(parameters)}):")
        with self.inside("custom_gradient", ()):
            self._leave_scope()
            results = self._function_body(parameters, shapes)
        # Every argument has a path to every result, whatever the body holds.
        flow = Flow(live=any(argument.flow.live for argument in arguments), ruled=True)
        ruled = tuple(replace(result, flow=flow) for result in results)
        function = Function(name, "custom_gradient", tuple(arguments), ruled)
        self._call(function, [Term(argument.name, argument.flow) for argument in arguments])
        self.block.functions.append(function)
        return None

    def _rule(self, arguments: Sequence[Binding], results: Sequence[Shape]) -> str:
        """Each gradient has a seed as a factor, so that zero seeds give zeros."""
        name = self.fresh("rule")
        seeds = {self.fresh("d"): shape for shape in results}
        outputs = {self.fresh("y"): shape for shape in results}
        inputs = {self.fresh("u"): argument.shape for argument in arguments}
        self.emit(f"def {name}({', '.join([*seeds, *outputs, *inputs])}):")
        with self.inside("custom_gradient", ()):
            self._leave_scope()
            # A higher order through a result that the rule uses is left open too.
            usable = inputs if "higher_order" in self.enabled else outputs | inputs
            for parameter, shape in usable.items():
                self.bind(parameter, shape, Flow())
            self.statements(self.choose.one_of([0, 0, 0, 1]))
            gradients = [self._gradient(seeds, shape) for shape in inputs.values()]
            self.emit(f"return {', '.join(gradients)}")
        return name

    def _gradient(self, seeds: dict[str, Shape], shape: Shape) -> str:
        terms = []
        for seed in self.choose.some_of(list(seeds), 2):
            fitted = seed if seeds[seed] == shape else f"sum({seed})"
            if self.choose.chance(20):
                fitted = f"sin({fitted})"
            terms.append(f"{fitted} * ({self.expression(shape, self.choose.below(2)).text})")
        return " + ".join(terms)

    def _leave_scope(self) -> None:
        """Neither body of a custom gradient may use a float from outside."""
        self.scope.clear()
        self.block.functions.clear()

    def _arguments(self, candidates: Iterable[Binding]) -> list[Binding]:
        """A state is passed as a read of it."""
        candidates = list(candidates)
        picked = [self.pick(candidates) for _ in range(self.choose.one_of([1, 1, 2]))]
        return [replace(each, kind="tensor") if each.is_state else each for each in picked]

    def _bind_argument(self, name: str, shape: Shape, given: Flow, kind: Kind = "tensor") -> None:
        """For a gradient inside, it is an independent input."""
        leaf = given.live and kind == "tensor"
        self.bind(name, shape, Flow(live=given.live), kind, leaf=leaf)

    def _function_body(
        self, parameters: dict[str, Binding], shapes: Sequence[Shape] = ()
    ) -> list[Binding]:
        for name, argument in parameters.items():
            self._bind_argument(name, argument.shape, argument.flow, argument.kind)
        self.block.writable += parameters
        self.maybe_flag(next(iter(parameters)), 8)
        self._fill_body(20)
        arrays = [self.scope[name] for name in self.block.writable if self.scope[name].is_array]
        returned = [] if shapes else [replace(array, leaf=False) for array in arrays[:1]]
        for shape in shapes or [self.some_shape() for _ in range(self.choose.one_of([1, 1, 2]))]:
            text, flow = self.yielded(shape)
            returned.append(Binding(text, shape, "tensor", 0, flow))
        self.emit(f"return {', '.join(result.name for result in returned)}")
        return returned

    def _callable(self, kind: str = "call") -> list[Function]:
        functions = (each for each in self.block.functions if each.kind == kind)
        return [function for function in functions if self._may_call(function)]

    def _may_call(self, function: Function) -> bool:
        """A function reads its outer names where it is called, so they must be as they were."""
        ends = (*function.parameters, *function.results)
        if any(end.is_array or not is_static(end.shape) for end in ends):
            return False
        if not (self.may("write") or function.words.isdisjoint({"assign", "parallel_do"})):
            return False
        for then in function.captures:
            now = self.scope[then.name]
            if (now.shape, now.kind) != (then.shape, then.kind) or then.flow.live > now.flow.live:
                return False
        return any(binding.flow.live for binding in self.scope.values())

    def _call_again(self, kind: str) -> None:
        if functions := self._callable(kind):
            function = self.choose.one_of(functions)
            live = [binding for binding in self.scope.values() if binding.flow.live]
            arguments = [
                self.convert(self.pick(live if was.flow.live else self.scope.values()), was.shape)
                for was in function.parameters
            ]
            self._call(function, arguments)

    def _call(self, function: Function, arguments: Sequence[Term]) -> None:
        names = [self.fresh("t" if result.is_array else "a") for result in function.results]
        self.emit(f"{', '.join(names)} = {function.name}({', '.join(a.text for a in arguments)})")
        captured = [self.scope[binding.name].flow for binding in function.captures]
        entering = [*(argument.flow for argument in arguments), *captured]
        for name, result in zip(names, function.results, strict=True):
            self.block.writable.append(name)
            self.bind(name, result.shape, _through(result.flow, entering), result.kind)
            self.maybe_flag(name, 12)


def _through(inner: Flow, entering: Sequence[Flow]) -> Flow:
    """The flow of a region's result: it may depend on all that enters, and is as live as inside."""
    return replace(reduce(or_, entering, inner), live=inner.live)
