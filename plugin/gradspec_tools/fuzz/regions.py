"""Writes blocks of statements, and the regions in them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from operator import or_

from gradspec_tools.fuzz.expressions import SCALAR, VECTOR, Binding, Flow, Shape, Term
from gradspec_tools.fuzz.gradients import GradientWriter
from gradspec_tools.fuzz.statements import OpenBlock

MAX_DEPTH = 3
BODY_SIZES = (0, 1, 1, 1, 2, 2)


class RegionWriter(GradientWriter):
    budget = 0
    """The statements still to write, beside those that a region needs."""

    def statements(self, most: int) -> None:
        for _ in range(most):
            if self.budget > 0:
                self.budget -= 1
                self.choose.weighted(self._menu())()

    def regions(self) -> dict[Callable[[], None], int]:
        depth = len(self.block.path)
        if depth >= (MAX_DEPTH if "nested_regions" in self.enabled else 1):
            return {}
        writers = self.region_writers().items()
        allowed = [writer for name, writer in writers if name in self.enabled and self.may(name)]
        return dict.fromkeys(allowed, (20 if depth == 1 else 12) // max(len(allowed), 1))

    def region_writers(self) -> dict[str, Callable[[], None]]:
        return {
            "if": self.branch,
            "for": self.for_loop,
            "while": self.while_loop,
            "parallel_do": self.parallel_do,
        }

    def _menu(self) -> dict[Callable[[], None], int]:
        path = self.block.path
        may_write = ("write_in_region" in self.enabled or not path) and self.may("write")
        may_declare = "state_declared_in_region" in self.enabled or not path
        may_declare &= self.may("declare")
        may_differentiate = "grad_in_region" in self.enabled or not path
        # Each row has a writer, its construct, its weight, and whether it may stand here.
        menu: list[tuple[Callable[[], None], str, int, bool]] = [
            (self.request_gradient, "gradient", 4 + 7 * len(path), may_differentiate),
            (self.new_leaf, "stop_gradient_flag", 1, True),
            (self.use_array, "array", 10, True),
            (self.assign_state, "state", 7, may_write),
            (self.snapshot, "state", 2, self.may("read_state")),
            (self.update, "index_update", 6, True),
            (self.mask, "boolean_mask", 4, True),
            (self.declare_state, "state", 6 if path else 1, may_declare),
            (self.batch_norm, "batch_norm", 4, may_write and may_declare),
            (self.read_batch, "reader", 6, not path),
            (self.all_sum, "all_sum", 12, path[-1:] == ("parallel_do",)),
        ]
        extras = {
            writer: weight
            for writer, construct, weight, allowed in menu
            if allowed and construct in self.enabled
        }
        return {self.new_value: 4, self.rebind: 2, **extras, **self.regions()}

    def results(self, *, may_be_none: bool = False) -> list[str]:
        """The names that a region will bind again, defined first where there are too few."""
        if not may_be_none and (not self.block.writable or self.choose.chance(30)):
            start = self.pick(self.tensors())
            if self.choose.chance(25):
                self.define("a", SCALAR, Term("1.0"))
            elif self.choose.chance(50):
                self.define("a", start.shape, self.expression(start.shape, 1))
            else:
                name = self.define("a", start.shape, Term(start.name)).name
                self.scope[name] = replace(start, name=name)
        older = self.block.writable[:-1]
        extra = self.choose.some_of(older, 2) if self.choose.chance(55) else []
        return self.block.writable[-1:] + extra

    @contextmanager
    def inside(self, region: str, results: Sequence[str]) -> Iterator[dict[str, Binding]]:
        """Yields the region's scope, which is dropped afterwards."""
        outer = self.block, self.scope, self.indices
        elastic = self.block.elastic.intersection(results)
        functions = list(self.block.functions)
        self.block = OpenBlock((*self.block.path, region), list(results), elastic, functions)
        self.scope, self.indices = dict(self.scope), list(self.indices)
        written = len(self.lines)
        yield self.scope
        if len(self.lines) == written:
            self.emit("pass")
        self.block, self.scope, self.indices = outer

    def body(self, results: Sequence[str], percent: int) -> None:
        """Some statements, and then a new value for each result with this chance."""
        self.statements(self.choose.one_of(BODY_SIZES))
        for name in results:
            if not self.choose.chance(100 - percent):
                self.rebind(name)

    def _rows_unknown(self, binding: Binding) -> Shape:
        if binding.name in self.block.elastic:
            return (self.fresh("rows"), *VECTOR)
        return binding.shape

    def branch(self) -> None:
        shape = self.choose.one_of([SCALAR, VECTOR])
        new = self.fresh("a") if self.choose.chance(45) else None
        results = self.results(may_be_none=new is not None)
        before = dict(self.scope)
        headers = [f"if {self.predicate()}:", "else:"]
        if self.choose.chance(10):
            headers.insert(1, f"elif {self.predicate()}:")
        guarded = None
        if new and "sqrt" in self.enabled:
            # Its square root is NaN for the inputs that do not take the first branch.
            guarded = self.define("c", SCALAR, self.convert(self.pick(self.tensors()), SCALAR))
            self.block.writable.remove(guarded.name)
            headers[0] = f"if {guarded.name} > 0.1:"
        ends = [] if new or self.choose.chance(60) else [before]
        for header in headers[: len(headers) - len(ends)]:
            self.emit(header)
            with self.inside("if", results) as scope:
                self.body(results, 70)
                if new:
                    term = self.yielded(shape)
                    if guarded and header is headers[0]:
                        text = f"({term.text}) * sqrt({guarded.name})"
                        term = Term(text, term.flow | guarded.flow)
                    self.emit(f"{new} = {term.text}")
                    self.bind(new, shape, term.flow)
                    if term.text not in self.scope:
                        self.maybe_flag(new, 25)
            ends.append(scope)
        changed = [name for name in results if any(end[name] is not before[name] for end in ends)]
        for name in [*changed, *filter(None, [new])]:
            flow = reduce(or_, (end[name].flow for end in ends))
            self.bind(name, self._rows_unknown(ends[0][name]), flow, ends[0][name].kind)
            self.maybe_flag(name)
        self.block.writable += filter(None, [new])

    def yielded(self, shape: Shape) -> Term:
        if not shape and self.choose.chance(12):
            return Term("2.0")
        if "stop_gradient" in self.enabled and self.choose.chance(25):
            return self.fill("stop_gradient({A})", shape)
        passed_through = "aliased_result" in self.enabled and self.choose.chance(35)
        return self.expression(shape, 0 if passed_through else None)

    def for_loop(self) -> None:
        carries, index = self.results(), self.fresh("i")
        start = "1, 1 + " if self.choose.chance(10) else ""
        self._loop("for", carries, index, lambda count: f"for {index} in range({start}{count}):")

    def while_loop(self) -> None:
        """Only the loop's counter is updated by `+=`, so that the shrinker knows to keep it."""
        carries, counter = self.results(), self.fresh("k")
        self.emit(f"{counter} = 0")

        def header(count: str) -> str:
            tests = [f"{counter} < {count}"]
            if self.choose.chance(25):
                tests.append(self.fill("{S} < 2.6").text)
            may_write = {"state", "write_in_region"} <= set(self.enabled) and self.may("write")
            if may_write and self.choose.chance(30):
                tests.append(f"sum({self.assignment()[1]}) < 4.6")
            return f"while {' & '.join(f'({test})' for test in tests)}:"

        self._loop("while", carries, counter, header)

    def _loop(
        self, region: str, carries: Sequence[str], index: str, header: Callable[[str], str]
    ) -> None:
        count = self.trip_count()
        if count == "n":
            self.control("n", "i64")
        initial = [self.scope[name] for name in carries]
        for old in initial:  # Inside, a carry is an independent input.
            self.bind(old.name, self._rows_unknown(old), Flow(live=old.flow.live), old.kind)
        self.emit(header(count))
        with self.inside(region, carries) as scope:
            self.indices.append(index)
            self.maybe_flag(carries[0], 8)
            self.body(carries, 100)
            if region == "while":
                self.emit(f"{index} += 1")
        # Over the trips, any carry may come to depend on any other.
        mixed = reduce(or_, (old.flow | scope[old.name].flow for old in initial))
        for old in initial:
            flow = replace(mixed, live=old.flow.live or scope[old.name].flow.live)
            self.bind(old.name, self._rows_unknown(old), flow, old.kind)
            self.maybe_flag(old.name, 12)

    def parallel_do(self) -> None:
        if not any(binding.shape for binding in self.tensors()):
            self.define("a", VECTOR, self.expression(VECTOR, 0))
        splittable = [binding for binding in self.tensors() if binding.shape]
        split = dict.fromkeys(
            self.pick(splittable) for _ in range(2 if self.choose.chance(30) else 1)
        )
        places = self.choose.one_of([2, 2, 3, 1, 4])
        shards = {self.fresh("u"): whole for whole in split}
        arguments = f"{', '.join(whole.name for whole in split)}, places={places}"
        self.emit(f"with parallel_do({arguments}) as ({', '.join(shards)}):")
        shares = {whole.shape[0]: self.fresh("share") for whole in split}
        joined: dict[Shape, Shape] = {SCALAR: (places,), VECTOR: (2 * places,)}
        results: dict[str, tuple[Shape, Flow]] = {}
        was_summed = any(binding.flow.summed for binding in self.scope.values())
        with self.inside("parallel_do", ()):
            for name, whole in shards.items():
                shape = (shares[whole.shape[0]], *whole.shape[1:])
                # The language knows how many rows the joined shards have only if they are even.
                is_uneven = isinstance(rows := whole.shape[0], int) and rows % places
                joined[shape] = (self.fresh("rows"), *shape[1:]) if is_uneven else whole.shape
                self.bind(name, shape, Flow(live=whole.flow.live))
            self.statements(self.choose.one_of(BODY_SIZES))
            for shape in self.choose.some_of([*joined, *list(joined)[2:]], 2):
                text, flow = self.yielded(shape)
                name = self.fresh("a")
                self.emit(f"{name} = {text}")
                flow = reduce(or_, (replace(whole.flow, live=False) for whole in split), flow)
                results[name] = joined[shape], replace(flow, summed=was_summed)
        for name, (shape, flow) in results.items():
            self.block.writable.append(name)
            self.bind(name, shape, flow)
            self.maybe_flag(name, 12)
