"""The reference with one realistic fault swapped in. They test the suite: each must be caught."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from typing import Any

from gradspec import Executable, Op, Program
from gradspec.errors import suggestion
from gradspec_backends.faulty import autodiff, calls, kernels, mapping, ordering, precision, regions
from gradspec_backends.faulty.fault import Fault, Function, around_kernel
from gradspec_reference.backend import Reference

__all__ = ["FAULTS", "Faulty"]

FAULTS: dict[str, Fault] = {
    fault.name: fault
    for module in (autodiff, regions, ordering, calls, mapping, kernels, precision)
    for fault in module.FAULTS
}

MAX_TRIPS = 5000


def _bounded(right: Function, op: Op, regions: Sequence[Function], *operands: Any) -> Any:
    """A wrong value can keep a loop going for ever. An error is as telling, and comes sooner."""
    (condition, body), trips = regions, count(1)

    def counted(*arguments: Any) -> Any:
        if next(trips) > MAX_TRIPS:
            raise RuntimeError(f"a loop has not ended after {MAX_TRIPS} trips")
        return body(*arguments)

    return right([condition, counted], *operands)


class Faulty(Reference):
    """Takes `fault=NAME`, and the reference's options."""

    def __init__(self, device: str = "cpu", fault: str = "", **options: str) -> None:
        if fault not in FAULTS:
            hint = suggestion(fault, FAULTS) or f"; one of {', '.join(FAULTS)}"
            raise ValueError(f"needs the option fault=NAME, not '{fault}'{hint}")
        # An optimising pass could replace the very kernel that holds the fault.
        defaults = {"schedule": FAULTS[fault].schedule, "optimize": "false"}
        super().__init__(device, **defaults | options)
        self.engine = around_kernel(["while"], _bounded)(FAULTS[fault].inject(self.engine))
        self.fault = FAULTS[fault]

    def compile(self, program: Program) -> Executable:  # type: ignore[override]
        return self.fault.wrap(super().compile(program))
