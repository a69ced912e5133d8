"""What the two adapters declare, and what their options do."""

from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest

from gradspec.casefile import load_text
from gradspec.harness.judge import check
from gradspec.harness.runner import BackendSpec, Runner

PLACES = """
places:
  about: A gradient crosses all_sum, in a program whose feed decides whether the shards are even.
  dtypes: [f32]
  program: |
    x = data(float[None])
    with parallel_do(x, places=2) as xs:
        y = xs * all_sum(sum(xs))
    dx = grad(y, x)
  steps:
    - {feed: {x: [1, 2]}, fetch: {y: [3, 6], dx: [6, 6]}}
"""
UNEVEN = PLACES + "    - {feed: {x: [1, 2, 4]}, fetch: {y: [7, 14, 28], dx: [14, 14, 14]}}\n"

DOUBLING = """
doubling:
  about: A gradient crosses a loop of three trips.
  dtypes: [f32]
  program: |
    x = data(float)
    y = x
    while y < 8:
        y = y * 2
    dx = grad(y, x)
  steps:
    - {feed: {x: 1}, fetch: {dx: 8}}
"""

TWO_TAPES = """
two_tapes:
  about: A value that one gradient cuts still carries the other.
  dtypes: [f32]
  program: |
    x = data(float)
    h = x * x
    y = h * x
    cut = grad(y, x, no_grad=[h])
    whole = grad(y, x)
  steps:
    - {feed: {x: 2}, fetch: {cut: 4, whole: 12}}
"""

MASKED = """
masked:
  about: A mask selects another number of rows in each step.
  dtypes: [f32]
  program: |
    x = data(float[3])
    y = x[x > 1]
  steps:
    - {feed: {x: [1, 2, 3]}, fetch: {y: [2, 3]}}
    - {feed: {x: [4, 0, 1]}, fetch: {y: [4]}}
"""

TANGENT = """
tangent:
  about: A jvp does not repeat the write on its path.
  dtypes: [f32]
  program: |
    w = parameter(float, init=3)
    y = w * w
    assign(w, y)
    t = jvp(y, w, 1)
  steps:
    - {fetch: {t: 6}, state: {w: 9}}
"""


@pytest.fixture(scope="module")
def runner():
    """Gives one worker for each engine and set of options."""
    with ExitStack() as workers:

        @cache
        def start(engine, python, **options):
            spec = BackendSpec(engine, python=str(python), options=options)
            return workers.enter_context(Runner(spec))

        yield start


@pytest.fixture
def run(runner, engine_python):
    def run(engine, text, **options):
        [case] = load_text(text, Path("case.yaml"))
        return check(runner(engine, engine_python(engine), **options), case, case.variants[0])

    return run


@pytest.mark.parametrize("engine", ["jax", "tensorflow"])
def test_places_are_native_unless_the_option_unrolls_them(run, engine):
    native, unrolled = run(engine, PLACES), run(engine, PLACES, places="unrolled")
    assert (native.status, native.emulations) == ("passed", {})
    assert unrolled.status == "passed"
    assert "places=unrolled" in unrolled.emulations["parallel_do"]


def test_jax_unrolls_for_a_feed_with_uneven_shards_and_says_so(run):
    result = run("jax", UNEVEN)
    assert result.status == "passed"
    assert "even shards" in result.emulations["parallel_do"]


def test_tensorflow_runs_uneven_shards_on_replicas(run):
    result = run("tensorflow", UNEVEN)
    assert (result.status, result.emulations) == ("passed", {})


def test_the_bound_on_trips_is_declared_and_never_cuts_a_loop_silently(run):
    options = {"jit_compile": "true", "max_trips": "4"}
    within = run("tensorflow", DOUBLING, **options)
    assert (within.status, list(within.emulations)) == ("passed", ["max_trips"])
    beyond = run("tensorflow", DOUBLING.replace("x: 1}", "x: 0.125}"), **options)
    assert beyond.status == "unsupported"
    assert "max_trips" in beyond.message


def test_each_gradient_has_a_tape_of_its_own(run):
    assert run("tensorflow", TWO_TAPES, gradients="tape").status == "passed"
    assert "GradientTape" in run("tensorflow", PLACES, gradients="tape").emulations["parallel_do"]


@pytest.mark.parametrize(
    ("engine", "case", "emulated"),
    [("jax", MASKED, "run_time_size"), ("tensorflow", TANGENT, "state")],
    ids=["mask", "jvp"],
)
def test_what_a_construct_needs_from_the_adapter_is_declared(run, engine, case, emulated):
    result = run(engine, case)
    assert (result.status, list(result.emulations)) == ("passed", [emulated])
