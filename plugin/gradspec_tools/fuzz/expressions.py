"""Writes expressions of a given shape over the names in scope."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

from gradspec_tools.fuzz.choices import Choices

Shape: TypeAlias = tuple[int | str, ...]
"""A string stands for a size that is known only at run time, and may be 0."""
Kind: TypeAlias = Literal["tensor", "parameter", "variable", "array", "empty array"]

SCALAR: Shape = ()
VECTOR: Shape = (2,)
MATRIX: Shape = (3, 2)

# In a template, {a} has the shape asked for and {b} broadcasts to it; {s}, {v} and {m} are a
# scalar, a vector and a matrix. In capitals they pass no gradient. {k} is a name that seems to
# stop gradients, {c} a factor, {t} a threshold, {i} an index that is 0 or 1, and {n} a size
# that is fed.
# Every template is defined for all operands.
COMMON = {
    "{a} * {b}": 5,
    "{b} * {a}": 2,
    "{a} + {b}": 3,
    "{b} - {a}": 2,
    "{a} * {c}": 2,
    "sin({a})": 3,
    "tanh({a})": 1,
}
# fmt: off
RARE: dict[Shape | None, tuple[str, ...]] = {
    None: (
        "-{a}", "{a} + {c}", "square({a})", "{a} ** 3", "cos({a})", "sigmoid({a})", "gelu({a})",
        "exp(sin({a}))", "expm1(sin({a}))", "log(sigmoid({a}))", "log1p(square({a}))",
        "sqrt(sigmoid({a}))", "{a} / exp(sin({b}))", "sigmoid({a}) ** sin({b})", "identity({a})",
        "relu({a})", "abs({a})", "maximum({a}, {b})", "minimum({a}, {b})", "clip({a}, -0.5, 0.7)",
        "where({A} > {t}, {a}, {b})", "smooth_l1({a}, {a})", "{a} * astype({B} < {t}, float)",
        "{a} * stop_gradient({B})", "{a} + floor({B})", "{a} - ceil({B})", "{a} * sign({B})",
        "zeros_like({A}) + {b}", "ones_like({A}) * {b}",
    ),
    SCALAR: (
        "mean({m})", "prod({v})", "var({m})", "max({v}, axis=0)", "{v} @ {v}", "{v}[{i}]",
        "squeeze({v}[1:], axis=0)", "sum(cross_entropy({m}, [0, 1, 1]))",
        "sum(sin({v}[{V} > {t}]))", "sum(full([{n}], {s}))",
        "reshape({m}, [{n} % 2 + 2, 3 - {n} % 2])[1, 1]",
    ),
    VECTOR: (
        "softmax({v})", "log_softmax({v})", "flip({v})", "cumulative_sum({v})", "{m}[{i}]",
        "stack([{s}, {s}])", "min({m}, axis=0)", "mean({m}, axis=0)", "take({v}, [1, 1])",
        "broadcast_to({s}, [2])", "full([2], {s})", "reshape({m}[1:2], [2])",
        "concat([{v}, {v}])[1:3]", "{v} @ stack([{v}, {v}])",
        "sort({v})", "take({v}, argsort({V}))", "pad({v}, [[1, 0]])[:2]", "{m}.T[..., {i}]",
        "index_add({v}, [1, 1], {v})", "sum({m}[{M}[:, 0] > {t}], axis=0)", "({m}.mT @ {m})[0]",
        "sum(broadcast_to({v}, [{n}, 2]), axis=0)",
    ),
    MATRIX: (
        "reshape(permute_dims({m}, [1, 0]), [3, 2])", "softmax({m}, axis=0)",
        "layer_norm({m}, {v}, {v}, eps=0.001)", "{m} @ {m}[:2]", "broadcast_to({v}, [3, 2])",
        "embedding({m}, [2, 0, 2])", "embedding({m}, [1, 1, 0], sparse=True)",
        "take_along_axis({m}, [[0, 0], [1, 0], [1, 1]], axis=1)",
        "concat([expand_dims({v}, axis=0), {m}[::2]])",
        "sort({m}, axis=0, descending=True)", "take_along_axis({m}, argsort({M}), axis=1)",
        "index_add({m}, [2, 0, 2], {m})", "pad({m}, [[1, 0], [0, 1]])[:3, 1:]",
        "{v}[None] * ones([3, 1])",
    ),
}
# fmt: on
OPAQUE = (
    "{a} * opaque({k})",
    "{a} + opaque(sin({k}))",
    "{a} * stop_gradient(opaque({B}))",
    "{a} * opaque({b})",
)
"""Most of these templates prune `opaque`: a program that needs its rule tests nothing else."""
FACTORS = ("2.0", "0.5", "1.5", "-0.75")
THRESHOLDS = ("0.1", "0.6", "-0.4")


@dataclass(frozen=True)
class Flow:
    """What the generator knows of the gradient paths into a value."""

    sources: frozenset[int] = frozenset()
    """The named values that it is computed from, itself included."""
    live: bool = False
    """It surely does not stop gradients, so its own gradient may be asked for."""
    derived: bool = False
    """It may be computed from a gradient."""
    summed: bool = False
    """It may be computed from an `all_sum`, which a `grad` in the same region cannot cross."""
    ruled: bool = False
    """It may be computed by a `@custom_gradient`, which a `jvp` cannot cross."""

    def __or__(self, other: Flow) -> Flow:
        return Flow(
            self.sources | other.sources,
            self.live or other.live,
            self.derived or other.derived,
            self.summed or other.summed,
            self.ruled or other.ruled,
        )


class Term(NamedTuple):
    text: str
    flow: Flow = Flow()


@dataclass(frozen=True)
class Binding:
    """A name in scope. An array's shape is that of its elements."""

    name: str
    shape: Shape
    kind: Kind
    identity: int
    flow: Flow
    leaf: bool = False

    @property
    def is_state(self) -> bool:
        return self.kind in ("parameter", "variable")

    @property
    def is_array(self) -> bool:
        return self.kind in ("array", "empty array")


def is_static(shape: Shape) -> bool:
    return all(isinstance(size, int) for size in shape)


def type_text(shape: Shape) -> str:
    return "float" + (str([n if isinstance(n, int) else None for n in shape]) if shape else "")


class ExpressionWriter:
    def __init__(self, choose: Choices, enabled: Collection[str], unsupported: Collection[str]):
        self.choose = choose
        self.enabled = enabled
        self.scope: dict[str, Binding] = {}
        self.indices: list[str] = []
        """The loop counters in scope; none is negative."""
        self.unread: set[int] = set()
        self.controls: dict[str, str] = {}
        """The integer and boolean inputs, which are declared once they are needed."""
        self._counts: Counter[str] = Counter()
        rare = [
            (shape, template)
            for shape, templates in RARE.items()
            for template in templates
            if not any(word in unsupported for word in re.findall(r"\w+", template))
        ]
        # A program gets few rare templates, so that one broken op does not spoil most programs.
        self._rare = choose.some_of(rare, 6) if choose.chance(60) else []
        if "opaque" in enabled:
            self._rare += [(None, template) for template in choose.some_of(OPAQUE, 2)]

    def fresh(self, prefix: str) -> str:
        self._counts[prefix] += 1
        return f"{prefix}{self._counts[prefix]}"

    def bind(
        self, name: str, shape: Shape, flow: Flow, kind: Kind = "tensor", *, leaf: bool = False
    ) -> Binding:
        """Record that `name` now holds a new value."""
        identity = int(self.fresh(""))
        self.unread.add(identity)
        flow = replace(flow, sources=flow.sources | {identity})
        self.scope.pop(name, None)  # The scope is in order of age.
        self.scope[name] = Binding(name, shape, kind, identity, flow, leaf)
        return self.scope[name]

    def control(self, name: str, dtype: str) -> str:
        self.controls[name] = dtype
        return name

    def pick(self, bindings: Iterable[Binding]) -> Binding:
        """Mostly the newest value that nothing has read yet, so that little code is dead."""
        newest = list(bindings)[::-1]
        unread = [binding for binding in newest if binding.identity in self.unread]
        binding = unread[0] if unread and not self.choose.chance(35) else self.choose.one_of(newest)
        self.unread.discard(binding.identity)
        return binding

    def some_shape(self) -> Shape:
        return self.choose.one_of([SCALAR, *(binding.shape for binding in self.scope.values())])

    def expression(self, shape: Shape, depth: int | None = None) -> Term:
        """A symbolic size in `shape` must be that of a tensor in scope."""
        depth = self.choose.one_of([1, 1, 2]) if depth is None else depth
        if depth <= 0:
            return self.convert(self._operand(shape), shape)
        rare = {template: 6 for fits, template in self._rare if fits in (None, shape)}
        return self.fill(self.choose.weighted(COMMON | rare), shape, depth)

    def fill(self, template: str, shape: Shape = SCALAR, depth: int = 1) -> Term:
        flow = Flow()

        def hole(match: re.Match[str]) -> str:
            nonlocal flow
            letter = match[1]
            if letter in "cti":
                options = {"c": FACTORS, "t": THRESHOLDS, "i": self._positions()}[letter]
                return self.choose.one_of(options)
            if letter == "n":
                return f"abs({self.control('n', 'i64')})"
            if letter == "k":
                term = self._stopped(shape)
            elif letter in "bB":
                term = self._broadcastable(shape, self.choose.below(depth))
            else:
                wanted = {"a": shape, "s": SCALAR, "v": VECTOR, "m": MATRIX}[letter.lower()]
                term = self.expression(wanted, self.choose.below(depth))
            if letter.islower():
                flow |= term.flow
            return f"({term.text})"

        return Term(re.sub(r"\{(\w)\}", hole, template), flow)

    def predicate(self) -> str:
        """A condition. A float is compared only with a literal, so that a tie is unlikely."""
        match self.choose.weighted({"flag": 2, "value": 3, "index": 8 if self.indices else 0}):
            case "flag":
                return self.control(self.choose.one_of(["p", "q"]), "bool")
            case "index":
                test = self.choose.one_of(["== 0", "> 0", "% 2 == 1"])
                return f"{self.choose.one_of(self.indices)} {test}"
        unread = set(self.unread)  # A predicate makes no value matter to a gradient.
        text = self.fill(self.choose.one_of(["{S} > {t}", "{S} < {t}"])).text
        self.unread = unread
        return text

    def trip_count(self) -> str:
        if "dynamic_trip_count" in self.enabled and self.choose.chance(60):
            return self.choose.one_of(["n", *self.indices]) if self.indices else "n"
        return self.choose.one_of(["2", "2", "3", "1", "2", "3", "0"])

    def convert(self, binding: Binding, shape: Shape) -> Term:
        """An expression of `shape` that depends on `binding`."""
        text, flow = self._read(binding)
        have = binding.shape
        if have == shape:
            return Term(text, flow)
        if shape == VECTOR and have[1:] == VECTOR:
            return Term(f"sum({text}, axis=0)", flow)
        if have not in (SCALAR, shape[1:]):
            text = f"sum({text})"
        if not shape:
            return Term(text, flow)
        if alike := [other for other in self.scope.values() if other.shape == shape]:
            factor = self._read(self.pick(alike))
        else:
            factor = Term(str(self.choose.numbers([int(size) for size in shape]).tolist()))
        return Term(f"{factor.text} * {text}", flow | factor.flow)

    def _operand(self, shape: Shape) -> Binding:
        alike = [binding for binding in self.scope.values() if binding.shape == shape]
        return self.pick(alike if alike and not self.choose.chance(35) else self.scope.values())

    def _broadcastable(self, shape: Shape, depth: int) -> Term:
        if self.indices and self.choose.chance(12):
            return Term(f"astype({self.choose.one_of(self.indices)} + 1, float)")
        if depth:
            return self.expression(self.choose.one_of([shape, shape[1:]]), depth)
        return self._fitted(self.pick(self.scope.values()), shape)

    def _stopped(self, shape: Shape) -> Term:
        if stopped := [binding for binding in self.scope.values() if not binding.flow.live]:
            return self._fitted(self.pick(stopped), shape)
        return self.fill("stop_gradient({B})", shape)

    def _fitted(self, binding: Binding, shape: Shape) -> Term:
        return self.convert(binding, binding.shape if binding.shape in (shape, shape[1:]) else ())

    def _positions(self) -> list[str]:
        return ["0", "1", *(f"{index} % 2" for index in self.indices * 3)]

    def _read(self, binding: Binding) -> Term:
        name = binding.name
        if not binding.is_array:
            return Term(name, binding.flow)
        reads = [f"sum(array_stack({name}), axis=0)", f"sum(sin(array_stack({name})), axis=0)"]
        if binding.kind == "array":
            reads += [f"array_read({name}, {index})" for index in self.positions_in(name)]
        return Term(self.choose.one_of(reads), binding.flow)

    def positions_in(self, array: str) -> list[str]:
        """Valid indices of an array that is not empty."""
        length = f"array_length({array})"
        return ["0", f"{length} - 1", *(f"{index} % {length}" for index in self.indices)]
