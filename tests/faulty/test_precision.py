"""The cases with tolerances of their own catch lost digits everywhere, and admit sound rounding."""

from collections import defaultdict

import numpy as np
import pytest
import torch

from gradspec.harness.judge import job_for, judge
from gradspec.suite import load_suite, suite_root
from gradspec.worker.observe import Host, observe
from gradspec_backends.faulty import Faulty, precision
from gradspec_backends.faulty.fault import around_kernel
from gradspec_reference import Reference

# These two folders go by where a case came from, and not by what it tests.
AREAS = {path.name for path in suite_root().iterdir() if path.is_dir()} - {"benchmarks", "fuzzed"}

ARITHMETIC = (
    *("add", "subtract", "multiply", "divide", "square", "accumulate", "divide_by_count"),
    *("sum", "sum_like", "mean", "prod", "matmul", "conv2d", "avg_pool2d"),
)
LIBRARY = (
    *("exp", "expm1", "log", "log1p", "sqrt", "pow", "sin", "cos", "tanh", "sigmoid", "gelu"),
    *("var", "softmax", "log_softmax", "cross_entropy", "layer_norm", "normalize_batch"),
)


@pytest.fixture(scope="module")
def precise_cases():
    return [case for case in load_suite() if case.tolerance and case.since > 1]


def failing(backend, cases):
    host = Host()
    host.backend = backend
    for case in cases:
        for variant in case.variants:
            result = judge(case, variant, observe(host, job_for(case, variant)))
            if result.status != "passed":
                yield case, result


@pytest.mark.parametrize("fault", [fault.name for fault in precision.FAULTS])
def test_lost_digits_are_caught_in_every_area(fault, precise_cases):
    statuses = defaultdict(set)
    for case, result in failing(Faulty(fault=fault), precise_cases):
        statuses[case.file.parent.name].add(result.status)
    assert statuses == {area: {"wrong"} for area in AREAS}


@pytest.mark.parametrize("fault", [fault.name for fault in precision.FAULTS])
def test_lost_digits_are_caught_on_an_engine_with_no_gradients(fault, precise_cases):
    forward = [c for c in precise_cases if "gradient" not in c.variants[0].program.features]
    caught = {case.file.parent.name for case, _ in failing(Faulty(fault=fault), forward)}
    assert caught >= {"ops", "nesting", "readers", "errors"}


def careless(units, direction):
    """A kernel that misses each inexact result by `units` in the last place, all one way."""

    def kernel(right, op, *operands):
        made = right(*operands)
        if not (isinstance(made, torch.Tensor) and made.is_floating_point()):
            return made
        exact = right(
            *(x.double() if x is not None and x.is_floating_point() else x for x in operands)
        )
        missed = made
        for _ in range(units if made.element_size() > 2 else 1):
            missed = torch.nextafter(missed, torch.full_like(made, direction))
        is_exact = (made == exact) & (made.dtype != torch.float64)
        return torch.where(is_exact | (made == 0), made, missed)

    return kernel


@pytest.mark.parametrize("direction", [np.inf, -np.inf])
def test_an_engine_that_rounds_badly_but_soundly_passes(direction, precise_cases):
    backend = Reference()
    for names, units in (ARITHMETIC, 1), (LIBRARY, 8):
        backend.engine = around_kernel(names, careless(units, direction))(backend.engine)
    assert [(result.id, result.message) for _, result in failing(backend, precise_cases)] == []
