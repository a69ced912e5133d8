"""Whole samples: well typed and terminating by construction."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator

import numpy as np

from gradspec.errors import LoadError, Unsupported
from gradspec.ir.types import Array
from gradspec_tools.fuzz.choices import Choices
from gradspec_tools.fuzz.expressions import MATRIX, SCALAR, VECTOR, Flow, Shape, type_text
from gradspec_tools.fuzz.left_open import is_left_open
from gradspec_tools.fuzz.sample import Sample, SampleStep
from gradspec_tools.fuzz.transforms import TransformWriter

# Each program has a random few constructs switched on, so that those few meet often, and so that
# one which an engine gets wrong is absent from many programs. Each is named as its feature
# is, and has its chance in percent and the constructs that it needs.
CONSTRUCTS: dict[str, tuple[int, tuple[str, ...]]] = {
    "if": (55, ()),
    "for": (45, ()),
    "while": (40, ()),
    "parallel_do": (30, ()),
    "call": (28, ()),
    "recompute": (22, ()),
    "vmap": (28, ()),
    "all_sum": (50, ("parallel_do",)),
    "sqrt": (25, ("if",)),
    "nested_regions": (70, ()),
    "dynamic_trip_count": (60, ()),
    "aliased_result": (55, ()),
    "dynamic_shape": (25, ()),
    "boolean_mask": (30, ("dynamic_shape",)),
    "index_update": (20, ()),
    "array": (25, ()),
    "state": (40, ()),
    "write_in_region": (75, ("state",)),
    "state_declared_in_region": (50, ("state",)),
    "batch_norm": (15, ("state",)),
    "reader": (15, ()),
    "gradient": (92, ()),
    "grad": (100, ("gradient",)),
    "jvp": (25, ("gradient",)),
    "custom_gradient": (22, ("gradient",)),
    "append_backward": (50, ("gradient",)),
    "minimize": (55, ("gradient", "state")),
    "sgd": (50, ("minimize",)),
    "momentum": (50, ("minimize",)),
    "adam": (50, ("minimize",)),
    "grad_in_region": (50, ("gradient",)),
    "grad_of_intermediate": (55, ("gradient",)),
    "higher_order": (45, ("gradient",)),
    "no_grad": (22, ("gradient",)),
    "stop_gradient_flag": (30, ("gradient",)),
    "stop_gradient": (30, ("gradient",)),
    "opaque": (16, ("gradient",)),
}
DTYPES = ("f64", "f32")
ATTEMPTS = 500


def generate(choose: Choices, unsupported: Collection[str] = ()) -> Sample:
    """A sample that uses nothing in `unsupported`, and nothing that the spec leaves open."""
    for _ in range(ATTEMPTS):
        if is_usable(sample := draft(choose, unsupported), unsupported):
            return sample
    raise Unsupported(f"{ATTEMPTS} programs in a row each use something that it declines")


def is_usable(sample: Sample, unsupported: Collection[str]) -> bool:
    try:
        program = sample.program
    except LoadError:  # A slip of the generator must not end someone's night of fuzzing.
        return False
    return program.features.isdisjoint(unsupported) and not is_left_open(program)


def draft(choose: Choices, unsupported: Collection[str] = ()) -> Sample:
    """A sample without the constructs in `unsupported`. The others may combine into some."""
    enabled: set[str] = set()
    for name, (percent, needs) in CONSTRUCTS.items():
        if name not in unsupported and enabled.issuperset(needs) and choose.chance(percent):
            enabled.add(name)
    if "opaque" in enabled:
        enabled.discard("higher_order")
        enabled.update({"stop_gradient_flag"}.difference(unsupported))
    dtype = choose.one_of([dtype for dtype in DTYPES if dtype not in unsupported] or DTYPES)
    return _SampleWriter(choose, enabled, unsupported).sample(dtype)


class _SampleWriter(TransformWriter):
    def sample(self, dtype: str) -> Sample:
        inputs = dict(self._inputs())
        if "state" in self.enabled:
            self.declare_state("parameter" if "minimize" in self.enabled else None)
        if "array" in self.enabled and self.choose.chance(70):
            self.new_array()
        if "grad_in_region" in self.enabled:
            self.new_value()
        self.budget = 2 + self.choose.below(8)
        self.statements(self.choose.one_of([0, 1, 1, 2]))
        if regions := self.regions():
            self.choose.weighted(regions)()
        self.statements(self.choose.below(4))
        if "reader" in self.enabled and not self.reads:
            self.read_batch()
        for _ in range(self.choose.one_of([2, 2, 3]) if "higher_order" in self.enabled else 1):
            self.request_gradient()
        outputs = [binding.name for binding in self.tensors() if binding.name not in inputs]
        if not outputs or "gradient" not in self.enabled:
            outputs.append(self.define("y", SCALAR, self.target(SCALAR)).name)
        header = [f"{name} = data({dtype})" for name, dtype in self.controls.items()]
        source = "\n".join([*header, *self._readers(), *self.lines])
        return Sample(ast.unparse(ast.parse(source)), dtype, tuple(self._steps(inputs, outputs)))

    def _inputs(self) -> Iterator[tuple[str, Shape]]:
        shapes = [SCALAR, VECTOR, SCALAR, VECTOR, MATRIX]
        if "parallel_do" in self.enabled or "vmap" in self.enabled:
            shapes += [MATRIX] * 2
        if "dynamic_shape" in self.enabled:
            shapes += [("batch", *VECTOR), MATRIX] * 3
        for name in ("x", "z", "v")[: self.choose.one_of([1, 2, 2, 3])]:
            shape = self.choose.one_of(shapes)
            self.emit(f"{name} = data({type_text(shape)})")
            self.bind(name, shape, Flow(live=True), leaf=True)
            self.maybe_flag(name, 0 if name == "x" else 30)
            yield name, shape

    def _readers(self) -> Iterator[str]:
        """Declares the readers. Each lasts for the first step, and may run dry in a later one."""
        for name, reads in self.reads.items():
            batches = self.choose.numbers([reads + self.choose.below(reads + 2), 2]).tolist()
            yield f"{name} = reader(float[2], batches={batches})"

    def _steps(self, inputs: dict[str, Shape], outputs: list[str]) -> Iterator[SampleStep]:
        count = (4 if self.reads else 2) + self.choose.below(2)
        for index in range(count):
            rewind = list(self.reads) if index and self.choose.chance(25) else []
            if index == 1:  # Once a reader has run dry, where the others stand is left open.
                rewind = rewind[:1]
            fetch = self.choose.some_of(outputs, 2) if self.choose.chance(20) else outputs
            yield SampleStep(self._feed(inputs), tuple(fetch), tuple(self.states), tuple(rewind))

    def _feed(self, inputs: dict[str, Shape]) -> dict[str, Array]:
        batch = self.choose.one_of([2, 3, 1, 5, 0, 0])
        feed = {
            name: self.choose.numbers([n if isinstance(n, int) else batch for n in shape])
            for name, shape in inputs.items()
        }
        for name, dtype in self.controls.items():
            values = [True, False] if dtype == "bool" else [2, 0, 1, 3, 2, 0, 3, -1]
            feed[name] = np.array(self.choose.one_of(values))
        return feed
