"""The shipped suite covers the spec, and keeps to the terms that the spec sets for it."""

from collections import defaultdict
from itertools import product

import pytest

from gradspec.analysis.features import FEATURES, features_of
from gradspec.casefile import case_files, list_file
from gradspec.ir.table import GROUPS, SIGNATURES
from gradspec.ir.types import DTYPES
from gradspec.suite import load_suite, rules, suite_root

REGIONS = ("if", "while", "for", "parallel_do")
TRANSFORMS = ("call", "recompute", "custom_gradient", "vmap")
ROUTES = ("grad", "append_backward", "minimize")


@pytest.fixture(scope="module")
def suite():
    return load_suite()


@pytest.fixture(scope="module")
def features(suite):
    """Each case's features, in its first dtype."""
    return {case.name: features_of(program_of(case)) for case in suite}


def program_of(case):
    return case.variants[0].program


def placed(block, around=()):
    """Each op, with the names of the ops around it."""
    for op in block.ops:
        yield op, around
        for region in op.regions:
            yield from placed(region, (*around, op.name))


def counted_ops(case):
    names = {key.removesuffix("_grad") for variant in case.variants for key in variant.ops}
    return [(op, around) for op, around in placed(program_of(case).body) if op.name in names]


def repeated(suite, key):
    groups = defaultdict(list)
    for case in suite:
        groups[key(case)].append(f"{case.file.name}::{case.name}")
    return [group for group in groups.values() if len(group) > 1]


def test_every_rule_has_a_case(suite):
    assert set(rules()) - {rule for case in suite for rule in case.rules} == set()


def test_every_op_and_feature_has_a_case(features):
    assert {*SIGNATURES, *FEATURES} - set().union(*features.values()) == set()


def test_every_dtype_has_a_case(suite):
    programs = (variant.program for case in suite for variant in case.variants)
    assert set(DTYPES) - {v.type.dtype for p in programs for v in p.body.results} == set()


def test_every_case_says_what_it_tests(suite):
    assert [case.name for case in suite if not case.about or not case.rules] == []


@pytest.mark.parametrize("field", ["name", "about", "digest"])
def test_cases_are_distinct(suite, field):
    assert repeated(suite, lambda case: getattr(case, field)) == []


def test_no_counted_op_has_a_literal_operand(suite):
    offenders = [
        (case.name, op.name)
        for case in suite
        for op, _ in counted_ops(case)
        if any(operand.literal is not None for operand in op.operands)
    ]
    assert offenders == []


def test_most_cases_combine_gradients_with_regions_or_state(features):
    combined = [f for f in features.values() if "gradient" in f and f & {*REGIONS, "state"}]
    assert len(features) >= 400
    assert len(combined) >= 200


def test_every_route_is_counted_in_every_region(suite, features):
    covered = {
        (route, around[-1] if around else "top level")
        for case in suite
        for _, around in counted_ops(case)
        for route in features[case.name].intersection(ROUTES)
    }
    assert set(product(ROUTES, ("top level", *REGIONS))) - covered == set()


def test_every_pair_of_regions_is_differentiated_from_inside(suite):
    ops = (entry for case in suite for entry in placed(program_of(case).body))
    covered = {around for op, around in ops if op.name == "grad"}
    assert set(product(REGIONS, repeat=2)) - covered == set()


def test_every_pair_of_regions_is_differentiated_from_outside(suite, features):
    covered = set()
    for case in suite:
        crossed = {kind for kind in REGIONS if f"grad_through_{kind}" in features[case.name]}
        if "grad_in_region" not in features[case.name]:
            pairs = (around for _, around in placed(program_of(case).body))
            covered.update(pair for pair in pairs if crossed.issuperset(pair))
    assert set(product(REGIONS, repeat=2)) - covered == set()


def test_every_transform_is_differentiated_inside_and_around_every_region(suite, features):
    covered = {
        (outer, op.name)
        for case in suite
        if "gradient" in features[case.name]
        for op, around in placed(program_of(case).body)
        for outer in around
    }
    everything = (*REGIONS, *TRANSFORMS)
    wanted = {*product(TRANSFORMS, everything), *product(everything, TRANSFORMS)}
    assert wanted - covered == {("vmap", "parallel_do")}  # That one is a load error.


@pytest.mark.parametrize("call", ["grad", "jvp"])
def test_both_modes_stand_inside_every_region(suite, call):
    ops = (entry for case in suite for entry in placed(program_of(case).body))
    covered = {outer for op, around in ops if op.name == call for outer in around}
    assert covered == {*REGIONS, *TRANSFORMS}


def test_every_construct_has_a_case_without_gradients(features):
    groups = ("Arrays", "State", "Regions")
    constructs = {signature.name for group in groups for signature in GROUPS[group]}
    forward = set().union(*(f for f in features.values() if "gradient" not in f))
    assert constructs - forward == set()


def test_listing_a_shipped_file_names_the_variants_that_loading_gives():
    for file in case_files(suite_root() / "autodiff") + case_files(suite_root() / "errors"):
        for listed in list_file(file):
            assert listed.variants == tuple(variant.name for variant in listed.load().variants)
