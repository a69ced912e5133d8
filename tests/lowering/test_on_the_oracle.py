"""Lowered programs give the right values: for every case, every rule, and fuzzed programs."""

import random
import re
from collections import Counter
from pathlib import Path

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

FUZZED = 30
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


def one_item_of_each_gradient_case():
    """The cases take their dtypes in turn. The benchmarks are large, and state no values."""
    for turn, case in enumerate(load_suite()):
        variants = [v for v in case.variants if not v.ops and "gradient" in v.program.features]
        if variants and "benchmarks" not in case.file.parts:
            yield case, variants[turn % len(variants)]


def test_every_case_with_a_gradient():
    host, failures, items = Host(), {}, list(one_item_of_each_gradient_case())
    host.backend = Lowered()
    for case, variant in items:
        result = judge(case, variant, observe(host, job_for(case, variant)))
        if result.status != "passed" or "autodiff" not in result.emulations:
            failures[result.id] = result.status, result.message
        elif not case.raises and (broken := broken_promises(variant.program, host.backend.lowered)):
            failures[result.id] = broken
    assert failures == {}
    assert len(items) > 500


@pytest.mark.parametrize("name", PROGRAMS)
def test_every_rule_to_the_third_order(name):
    """With dynamic shapes, which few cases have."""
    draw = np.random.RandomState(0)
    program, shapes = derivatives_program(name, {"A": 3, "B": 2, "C": 1}, dynamic=True)
    feed = {p + x: draw.uniform(0.5, 1.5, shapes[x]) for x in shapes for p in ("", "v")}
    feed["r"] = gradspec.Ragged(draw.uniform(0.5, 1.5, (3, 1)), np.array([2, 0, 1]))
    got, right = (b.compile(program).run(feed, program.outputs) for b in (Lowered(), Eager()))
    np.testing.assert_allclose(list(got.values()), list(right.values()), rtol=1e-9, atol=1e-10)


def test_the_example_of_the_page_runs():
    page = (Path(__file__).parents[2] / "docs/lowering.md").read_text("utf-8")
    [example] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(example, {})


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
