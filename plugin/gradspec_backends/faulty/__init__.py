"""The reference with one realistic fault swapped in. They test the suite: each must be caught."""

from __future__ import annotations

from gradspec.errors import suggestion
from gradspec_backends.faulty import autodiff, kernels, ordering, regions
from gradspec_backends.faulty.fault import Fault
from gradspec_reference import Reference

__all__ = ["FAULTS", "Faulty"]

FAULTS: dict[str, Fault] = {
    fault.name: fault
    for module in (autodiff, regions, ordering, kernels)
    for fault in module.FAULTS
}


class Faulty(Reference):
    """Takes `fault=NAME`, and the reference's options."""

    def __init__(self, device: str = "cpu", fault: str = "", **options: str) -> None:
        if fault not in FAULTS:
            hint = suggestion(fault, FAULTS) or f"; one of {', '.join(FAULTS)}"
            raise ValueError(f"needs the option fault=NAME, not '{fault}'{hint}")
        super().__init__(device, **{"schedule": FAULTS[fault].schedule, **options})
        self.engine = FAULTS[fault].inject(self.engine)
