"""Lowered programs give the right values: for every case, every rule, and fuzzed programs."""

import random
from collections import Counter

import numpy as np
import pytest

import gradspec
from gradspec.harness.judge import job_for, judge
from gradspec.harness.runner import BackendSpec
from gradspec.ir.table import SIGNATURES
from gradspec.suite import load_suite
from gradspec.worker.observe import Host, observe
from gradspec_backends.eager import Eager
from gradspec_tools.fuzz.choices import Choices
from gradspec_tools.fuzz.generate import generate
from gradspec_tools.fuzz.referee import Referee
from lowered_backend import Lowered
from reference.test_finite_differences import PROGRAMS, derivatives_program

FUZZED = 150
OF_UNKNOWN_SIZE = {"dynamic_shape", "while", "dynamic_trip_count", "array"}


def interface(program):
    outputs = {name: value.type for name, value in program.outputs.items()}
    return program.inputs, program.lengths, program.readers, outputs


def broken_promises(source, lowered):
    promises = {
        "only the spec's ops": not lowered.dialect
        and all(op.name in SIGNATURES and "summed" not in op.attrs for op in lowered.walk()),
        "the same interface": interface(lowered) == interface(source),
        "the same states": lowered.states.items() >= source.states.items(),
        "no state but slots": lowered.states == source.states or "minimize" in source.features,
        "static shapes": "dynamic_shape" not in lowered.features
        or not OF_UNKNOWN_SIZE.isdisjoint(source.features),
    }
    return [promise for promise, kept in promises.items() if not kept]


def test_every_case_with_a_gradient():
    host, failures, count = Host(), {}, 0
    host.backend = Lowered()
    for case in load_suite():
        if "benchmarks" in case.file.parts:  # They are large, and state no values.
            continue
        for variant in case.variants:
            if variant.ops or "gradient" not in variant.program.features:
                continue
            result = judge(case, variant, observe(host, job_for(case, variant)))
            count += 1
            if result.status != "passed" or "autodiff" not in result.emulations:
                failures[result.id] = result.status, result.message
            elif not case.raises and (
                broken := broken_promises(variant.program, host.backend.lowered)
            ):
                failures[result.id] = broken
    assert failures == {}
    assert count > 1000


@pytest.mark.parametrize("name", PROGRAMS)
def test_every_rule_to_the_third_order(name):
    draw = np.random.RandomState(0)
    for sizes, dynamic in ({"A": 2, "B": 3, "C": 2}, False), ({"A": 3, "B": 2, "C": 1}, True):
        program, shapes = derivatives_program(name, sizes, dynamic)
        feed = {p + x: draw.uniform(0.5, 1.5, shapes[x]) for x in shapes for p in ("", "v")}
        feed["r"] = gradspec.Ragged(draw.uniform(0.5, 1.5, (3, 1)), np.array([2, 0, 1]))
        got, right = (b.compile(program).run(feed, program.outputs) for b in (Lowered(), Eager()))
        np.testing.assert_allclose(list(got.values()), list(right.values()), rtol=1e-9, atol=1e-10)


def fuzzed_verdicts(seeds):
    referee = Referee(reference=BackendSpec("lowered_backend:Lowered", isolation="none"))
    for seed in seeds:
        sample = generate(Choices(random.Random(seed).randrange))
        if "gradient" in sample.program.features:
            yield referee.agree(sample)


def test_fuzzed_programs():
    verdicts = list(fuzzed_verdicts(range(FUZZED)))
    assert [(v.sample.source, v.result.message) for v in verdicts if v.outcome == "ours"] == []
    assert Counter(verdict.outcome for verdict in verdicts)["passed"] > FUZZED / 2
