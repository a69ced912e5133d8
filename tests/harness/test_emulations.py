"""A pass says what it reached, and where."""

import pytest

from plugin_runs import case, run, write_cases

ADAPTER = """
import numpy_backend

class Executable(numpy_backend.Interpreter):
    ran = False

    def run(self, feed, fetch):
        self.ran = True
        return super().run(feed, fetch)

    {member}

class Engine(numpy_backend.Tiny):
    def __init__(self, device="cpu", **options):
        super().__init__("npu:0", **options)

    def compile(self, program):
        return Executable(program, 0)
"""
REPORTS = """def emulations(self):
        return {"add": "on the host"} if self.ran and "add" in self.program.features else {}"""


def run_with(pytester, member, *flags, **options):
    pytester.makepyfile(engine=ADAPTER.format(member=member))
    write_cases(pytester, case("product"), case("sum", op="x + x"))
    return run(pytester, "mine.yaml", *flags, backend="engine.py:Engine", **options)


def test_what_an_executable_reports_after_its_steps_counts_as_emulation(pytester):
    outcome = run_with(pytester, REPORTS, isolation="worker")
    assert [result.emulations for result in outcome.run.results] == [{}, {"add": "on the host"}]
    assert "1 natively and 1 by emulation" in outcome.text


def test_it_adds_to_what_the_backend_declares(pytester):
    outcome = run_with(pytester, REPORTS, "--gradspec-option=emulates=f32")
    assert set(outcome.results["sum[f32]"].emulations) == {"f32", "add"}


@pytest.mark.parametrize(
    "member",
    ["emulations = {'a': 'b'}", "def emulations(self, op): pass", "def emulations(self): return 3"],
)
def test_an_older_adapter_may_use_the_name_for_something_else(pytester, member):
    outcome = run_with(pytester, member)
    assert outcome.ret == 0 and not any(result.emulations for result in outcome.run.results)


def test_results_name_the_device_that_ran_and_expectations_the_one_asked_for(pytester):
    entry = "{status: unsupported, reason: r, cases: sum, when: {device: auto}}"
    pytester.makefile(".yml", known=f"format: 1\nsuite: 1\nknown: [{entry}]")
    flags = "--gradspec-device=auto", "--gradspec-option=lacks=add"
    outcome = run_with(pytester, "", *flags, "--gradspec-expectations=known.yml")
    assert (outcome.run.backend.device, outcome.ret) == ("npu:0", 0)
