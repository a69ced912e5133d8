"""A bug in a rewrite would be scored against an engine, so each is verified on every case."""

from functools import partial

import pytest

from gradspec import NoGradient, Unsupported
from gradspec.adapting import (
    buffer_arrays,
    expand_minimize,
    outline_gradients,
    thread_effects,
    unroll_places,
)
from gradspec.ir.verifier import verify
from gradspec.suite import load_suite
from gradspec_reference import differentiate


def pure(program):
    return thread_effects(program).program


def in_regions_only(program):
    return outline_gradients(program, lambda request, depth: depth > 0)


PIPELINES = {
    "graph engine": ([unroll_places], {"parallel_do"}),
    "engine with lists": (
        [expand_minimize, unroll_places, pure, in_regions_only],
        {"minimize", "parallel_do", "state", "reader"},
    ),
    "functional engine": (
        [
            unroll_places,
            expand_minimize,
            partial(buffer_arrays, capacity=4),
            pure,
            outline_gradients,
        ],
        {"minimize", "parallel_do", "array", "state", "reader", "grad", "append_backward"},
    ),
    "functional engine with places": (
        [expand_minimize, partial(buffer_arrays, capacity=4), pure, outline_gradients],
        {"minimize", "array", "state", "reader", "grad", "append_backward"},
    ),
    "reference": ([differentiate], {"gradient"}),
}


@pytest.fixture(scope="module")
def programs():
    return {case.name: case.variants[0].program for case in load_suite()}


@pytest.mark.parametrize(("rewrites", "removed"), PIPELINES.values(), ids=PIPELINES)
def test_each_rewrite_gives_valid_ir(programs, rewrites, removed):
    declined = []
    for name, program in programs.items():
        try:
            for rewrite in rewrites:
                program = rewrite(program)
                verify(program)
        except (Unsupported, NoGradient):
            declined.append(name)
            continue
        assert not removed & program.features, name
        assert str(program).splitlines()[-1].startswith("return"), name
    assert len(declined) < len(programs) / 20, declined
