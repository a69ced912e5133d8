"""A vendor who has a torch device and writes no adapter."""

from pathlib import Path

from plugin_runs import run, write_cases
from runtime_runs import POWER


def test_the_reference_runs_a_case_on_a_device_that_a_module_registers(pytester):
    pytester.syspathinsert(Path(__file__).parents[2])
    write_cases(pytester, POWER)
    flags = ("--gradspec-device=standin", "--gradspec-option=import=tests.reference.stand_in")
    outcome = run(pytester, *flags, "mine.yaml", backend="reference", isolation="worker")
    assert outcome.statuses == {"power": "passed"}
    assert outcome.run.backend.device.startswith("standin")
