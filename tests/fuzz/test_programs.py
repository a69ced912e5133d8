"""Generated programs: what they hold, and that the reference gets them right."""

import ast
from collections import Counter

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from gradspec import Unsupported, load_backend
from gradspec.harness.runner import BackendSpec, Runner
from gradspec.results.explain import explain
from gradspec_backends.eager import Eager
from gradspec_tools.fuzz.campaign import choices
from gradspec_tools.fuzz.generate import draft, generate
from gradspec_tools.fuzz.referee import Referee
from gradspec_tools.fuzz.syntax import uncounted_loops
from gradspec_tools.strategies import assert_conforms, samples


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )


def reference(**options):
    return BackendSpec("reference", options=options, isolation="none")


@pytest.fixture(scope="module")
def generated():
    return [generate(choices(0, number)) for number in range(150)]


def test_reference_agrees_with_oracle(generated, referee):
    verdicts = [referee.agree(sample) for sample in generated]
    assert [explain(verdict.result) for verdict in verdicts if verdict.outcome == "ours"] == []
    assert sum(verdict.outcome == "passed" for verdict in verdicts) > 100


def test_programs_cover_the_language(generated):
    seen = Counter(name for sample in generated for name in sample.program.features)
    wanted = """grad_through_if grad_through_while grad_through_for grad_through_dynamic_for
        grad_through_parallel_do grad_through_array grad_in_region grad_of_intermediate higher_order
        no_grad stop_gradient_flag nested_regions aliased_result captured_result write_in_region
        state_declared_in_region reader minimize append_backward opaque shape_changing_carry
        grad_through_call grad_through_recompute grad_through_vmap grad_through_custom_gradient
        grad_through_rule jvp grad_in_vmap row_dependent_if index_update boolean_mask"""
    assert [name for name in wanted.split() if seen[name] < 2] == []
    assert not any(uncounted_loops(ast.parse(sample.source)) for sample in generated)


def test_drafts_are_well_typed():
    for number in range(100):
        assert draft(choices(1, number)).program.outputs


def test_a_seed_decides_the_programs(generated):
    assert generate(choices(0, 7)).key == generated[7].key
    assert generate(choices(1, 7)).key != generated[7].key


@seeded(30)
@given(samples())
def test_strategy_gives_programs_that_verify_after_every_pass(sample):
    verdict = Referee(reference=reference(verify="true")).agree(sample)
    assert verdict.outcome != "ours", explain(verdict.result)


def test_a_property_test_passes_a_right_engine_and_fails_a_wrong_one():
    def property_of(backend):
        @seeded(15)
        @given(samples(["gradient", "state", "while", "if", "parallel_do"]))
        def holds(sample):
            assert_conforms(backend, sample)

        return holds

    property_of(load_backend("reference"))()
    with pytest.raises(AssertionError, match="as a case file"):
        property_of(OffByOne())()


class OffByOne(Eager):
    def compile(self, program):
        executable = super().compile(program)
        run = executable.run
        executable.run = lambda feed, fetch: {k: x + 1 for k, x in run(feed, fetch).items()}
        return executable


def test_random_schedules_agree_with_program_order(generated):
    effectful = [s for s in generated if {"assign", "minimize", "read"} & s.program.features][:30]
    assert len(effectful) == 30
    with Runner(reference()) as in_order:
        for seed, sample in enumerate(effectful):
            expected = contents(in_order.run(sample.job))
            for schedule in "hostile", str(seed):
                with Runner(reference(schedule=schedule)) as shuffled:
                    assert contents(shuffled.run(sample.job)) == expected, sample.source


def contents(observation):
    """The same ops on the same operands give the same bits, in any order."""
    return [
        observation.failure and observation.failure.kind,
        *(
            (step.raised and step.raised.kind, {k: x.tobytes() for k, x in values.items()})
            for step in observation.steps
            for values in (step.fetch, step.state)
        ),
    ]


DECLINABLE = ["gradient", "f64", "while", "grad_through_if", "state", "dynamic_shape", "tanh"]


@seeded(20)
@given(st.data(), st.sets(st.sampled_from(DECLINABLE), min_size=1))
def test_strategy_keeps_to_what_is_supported(data, unsupported):
    assert data.draw(samples(unsupported)).program.features.isdisjoint(unsupported)


def test_forward_only_programs_still_have_regions():
    programs = [generate(choices(0, number), {"gradient"}).program for number in range(20)]
    assert not any("gradient" in program.features for program in programs)
    assert sum("nested_regions" in program.features for program in programs) > 3


def test_generator_gives_up_when_nothing_is_supported(monkeypatch):
    monkeypatch.setattr("gradspec_tools.fuzz.generate.ATTEMPTS", 5)
    with pytest.raises(Unsupported, match="5 programs in a row"):
        generate(choices(0, 0), {"f32", "f64"})
