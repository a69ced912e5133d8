"""Who is blamed for what, and what shrinking keeps."""

import ast
import itertools
import textwrap
from functools import partial

import numpy as np
import pytest

import gradspec
from gradspec.harness.runner import BackendSpec, Runner
from gradspec.worker.job import Failure, Observation
from gradspec_tools.fuzz.campaign import choices
from gradspec_tools.fuzz.edits import BOLD, FINE, simplify_expressions
from gradspec_tools.fuzz.generate import generate
from gradspec_tools.fuzz.left_open import is_left_open
from gradspec_tools.fuzz.referee import Referee, Standard, Verdict
from gradspec_tools.fuzz.sample import Sample, SampleStep
from gradspec_tools.fuzz.shrink import Shrinker
from gradspec_tools.fuzz.syntax import TypedTree, changed, uncounted_loops, without_dead_code


def faulty(fault):
    return BackendSpec("faulty", options={"fault": fault}, isolation="none")


def sample(body, x, dtype="f64"):
    source = "x = data(float)\n" + textwrap.dedent(body).strip()
    return Sample(source, dtype, (SampleStep({"x": np.array(x)}, ("g",)),))


@pytest.mark.parametrize(
    ("body", "x", "outcome"),
    [
        ("g = grad(relu(x), x, seeds=3)", 1.0, "failed"),
        ("g = grad(relu(x), x)", 1.0, "passed"),
        ("g = grad(relu(x) + x, x, seeds=3)", 0.0, "ill conditioned"),
        ("g = grad(abs(floor(x) + x - x) + x, x, seeds=3)", 0.5, "failed"),
        ("g = grad(relu(x - stop_gradient(x)) + x, x, seeds=3)", 1.0, "ill conditioned"),
        ("g = grad(max(stack([x, x * x]), axis=0), x, seeds=3)", 1.0, "ill conditioned"),
        ("g = grad(where(x * 0 > 0.0, x, x * 2), x, seeds=3)", 1.0, "ill conditioned"),
        ("g = grad(exp(exp(x)), x, seeds=3)", 8.0, "ill conditioned"),
        ("a = exp(exp(x))\ng = grad(x, x, seeds=3)", 8.0, "ill conditioned"),
        ("g = grad(sin(x * 1e9) * 1e-9, x, seeds=3)", 1.0, "ill conditioned"),
    ],
)
def test_backend_is_blamed_only_where_well_conditioned(referee, body, x, outcome):
    with Runner(faulty("seeds_ignored")) as backend:
        assert referee.test(backend, sample(body, x)).outcome == outcome


def test_rounding_in_f32_is_not_blamed(referee):
    body = "g = grad(x * ((x + 1e6) - 1e6), x, seeds=3)"
    with Runner(faulty("seeds_ignored")) as backend:
        assert referee.test(backend, sample(body, 0.33, "f32")).outcome == "ill conditioned"


def test_the_tail_of_a_saturating_gradient_is_not_blamed(referee):
    """The reference's `1 - y * y` has few digits left here, and the spec allows that."""
    saturated = sample("g = grad(tanh(x + 7.0), x) * 30000.0", 0.5, "f32")
    assert referee.agree(saturated).outcome == "ill conditioned"


def test_a_wrong_reference_is_our_fault_even_if_the_backend_is_right():
    with Runner(BackendSpec("eager", isolation="none")) as backend:
        referee = Referee(reference=faulty("seeds_ignored"))
        assert referee.test(backend, sample("g = grad(x, x, seeds=3)", 1.0)).outcome == "ours"


@pytest.mark.parametrize(
    ("last", "is_open"),
    [
        ("grad(g, x)", False),
        ("grad(g, a)", False),
        ("grad(y, b)", False),
        ("grad(g, b)", True),
        ("grad(g, y)", True),
        ("grad(g, x, no_grad=[b])", True),
        ("grad(g * opaque(1.0), x)", True),
    ],
)
def test_higher_orders_that_are_left_open(last, is_open):
    source = f"x = data(float)\na = x * x\nb = exp(a)\ny = exp(b)\ng = grad(y, a)\nh = {last}"
    assert is_left_open(gradspec.parse(source)) == is_open


@pytest.mark.parametrize(
    ("rule", "last", "is_open"),
    [
        ("sin(d) * v + d", "grad(g, x)", False),
        ("d * y", "g * g", False),
        ("d * y", "grad(g, x)", True),
        ("d + v", "g * g", True),
    ],
)
def test_custom_rules_that_are_left_open(rule, last, is_open):
    functions = f"def rule(d, y, v): return {rule}\n@custom_gradient(rule)\ndef f(v): return exp(v)"
    source = f"x = data(float)\n{functions}\ng = grad(f(x), x)\nh = {last}"
    assert is_left_open(gradspec.parse(source)) == is_open


@pytest.mark.parametrize(
    ("loop", "ends"),
    [
        ("while (k < n) & p:\n    a = a * a\n    k += 1", True),
        ("while k < n:\n    a = a * a", False),
        ("while p:\n    k += 1", False),
        ("while k < n:\n    k = 0\n    k += 1", False),
        ("while k < n:\n    n = n + 1\n    k += 1", False),
    ],
)
def test_edits_that_may_not_end_are_recognised(loop, ends):
    assert uncounted_loops(ast.parse(loop)) == (0 if ends else 1)


def test_every_edit_gives_python_and_leaves_the_tree_alone():
    for number in range(12):
        source = TypedTree(generate(choices(0, number)))
        before = ast.dump(source.tree)
        for edit in (*BOLD, *FINE):
            for changes in itertools.islice(edit(source), 0, 40, 4):
                ast.parse(ast.unparse(changed(source.tree, changes)))
        assert ast.dump(source.tree) == before


def test_an_expression_gives_way_only_to_one_of_its_dtype():
    source = TypedTree(sample("count = astype(x, i64)\ng = x * astype(count + 1, float)", 1.0))
    edits = [ast.unparse(changed(source.tree, each)) for each in simplify_expressions(source)]
    assert any("astype(0 + 1, float)" in edit for edit in edits)
    assert not any("astype(2.0 + 1" in edit or "count = x" in edit for edit in edits)


def test_an_endless_loop_is_cut_short(referee):
    endless = sample("g = stack([x])\nwhile x > 0:\n    g = concat([g, g])", 1.0)
    assert referee.agree(endless, Standard(most_work=500)).outcome == "ill conditioned"


def test_dead_code_goes_and_effects_stay():
    kept = "a = x\nif p:\n    pass\nelse:\n    b = assign(s, a)\ny = x * 2\ny.stop_gradient = True"
    dead = "\nc = y\nc.stop_gradient = True\nfor i in range(2):\n    c = c * y"
    assert ast.unparse(without_dead_code(ast.parse(kept + dead), ["y"])) == kept


def test_shrinking_keeps_only_what_the_fault_needs(referee):
    body = """
        a = tanh(x) * 2.0
        b = sin(x)
        if x > 0.1:
            k = 0
            while k < 3:
                a = sin(a * b) + x
                b = b + 0.5
                k += 1
        c = a * b + x
        g, h = grad(c * a, [x, b])
    """
    with Runner(faulty("trips_share_saved_values")) as backend:
        failed = referee.test(backend, sample(body, 0.77))
        shrinker = Shrinker(failed, partial(referee.test, backend))
        assert shrinker.shrink(600)
    shrunk = shrinker.best
    assert (shrunk.outcome, shrunk.signature.kind) == ("failed", "value")
    assert shrunk.sample.lines <= 5, shrunk.sample.source
    assert "grad_through_for" in shrunk.sample.program.features
    assert "if" not in shrunk.sample.program.features


TRANSFORMED = """
    def rule(d, e, y, z, u, v):
        return d * v + sin(e), e * u
    @custom_gradient(rule)
    def pair(u, v):
        return u * v, u + v
    @function
    def layer(u, k):
        a, b = pair(u, k)
        return a * x, b
    rows = stack([x, x * 2.0])
    rows[0] += x
    with vmap(rows, rows) as (r, s):
        with recompute():
            c, d = layer(r, s)
        t = jvp(r * r, r, c)
    g = grad(sum(c * d + t), x)
"""


@pytest.mark.parametrize(
    ("feature", "lines"),
    [("custom_gradient", 6), ("call", 4), ("vmap", 3), ("jvp", 2), ("index_update", 2)],
)
def test_shrinking_takes_each_transform_out_of_the_others(referee, feature, lines):
    class Picky:
        def run(self, job, features):
            assert feature in features
            return Observation(failure=Failure("error", "compile", "no"))

    def test(candidate, standard):
        if feature not in candidate.program.features:
            return Verdict("passed", candidate)
        return referee.test(Picky(), candidate, standard)

    shrinker = Shrinker(test(sample(TRANSFORMED, 0.5), Standard()), test)
    shrinker.shrink(600)
    shrunk = shrinker.best.sample
    assert shrunk.lines <= lines, shrunk.source
    assert shrunk.program.features & {"custom_gradient", "call", "vmap", "recompute"} <= {feature}
    assert ", " not in shrunk.source.partition("def pair")[2], shrunk.source
