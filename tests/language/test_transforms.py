"""The IR of calls, `recompute`, custom gradients, `jvp`, `vmap` and indexing, and its rewrites."""

import pytest

import gradspec
from gradspec.adapting import (
    buffer_arrays,
    merge_index,
    outline_gradients,
    thread_effects,
    unroll_places,
)
from gradspec.ir.verifier import verify
from language.programs import lower, names, only, type_of


def functions(program):
    return [op.attrs["function"] for op in program.walk() if op.name == "call"]


def test_calls_share_a_name_exactly_when_bodies_types_and_captures_agree():
    source = """
    k = 2.0
    @function
    def f(v):
        return v * k
    a, b, e = f(x), f(-x), f(m)
    k = 3.0
    g, h = f(x), f(x)
    """
    assert functions(lower(source)) == ["f", "f", "f.1", "f.2", "f.2"]


def test_threading_state_keeps_calls_shared_and_unrolling_parts_them():
    source = """
    s = variable(float[2], init=1)
    @function
    def f(v):
        return assign(s, s + v)
    a, b = f(x), f(x)
    with parallel_do(x, places=2) as xs:
        @function
        def g():
            return -xs
        y = g()
    """
    assert functions(thread_effects(unroll_places(lower(source))).program) == ["f", "f", "g", "g.1"]


def test_a_tuple_is_several_results_and_a_list_of_numbers_is_one():
    source = "@function\ndef f(): return 1, 2.0\n@function\ndef g(): return [1, 2]\n"
    assert type_of(source + "_, y = f()") == "f32"
    assert type_of(source + "y = g()") == "i64[2]"


def test_a_rule_takes_seeds_results_and_arguments():
    source = """
    def rule(g, y, k, v, count):
        return g * v
    @custom_gradient(rule)
    def f(v, count):
        return v, count
    y, k = f(x, 3)
    """
    rule = only(lower(source), "custom_gradient").regions[1]
    assert [str(arg.type) for arg in rule.args] == ["f32[2]", "f32[2]", "i64", "f32[2]", "i64"]


def test_a_name_that_only_a_rule_reads_leaves_its_region():
    source = """
    def rule(g, y, v):
        return g * astype(k, float)
    @custom_gradient(rule)
    def f(v):
        return v
    if c:
        k = 1
    else:
        k = 2
    y = f(x)
    """
    program = lower(source)
    assert only(program, "custom_gradient").captures() == [only(program, "if").result]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("y = m.T", "f32[3, 2]"),
        ("y = stack([m]).mT", "f32[1, 3, 2]"),
        ("y = m[None, ..., None, 0]", "f32[1, 2, 1]"),
        ("y = m[0, None]", "f32[1, 3]"),
        ("y = m[x > 0]", "f32[None, 3]"),
        ("y = zeros(m.shape)", "f32[2, 3]"),
        ("y = ones([d.shape[0], m.shape[-1]], bool)", "bool[None, 3]"),
        ("y = argsort(m, axis=0, descending=True)", "i64[2, 3]"),
        ("y = jvp(m, [x, d], [1, d])", "f32[2, 3]"),
        ("with vmap(d, x) as (a, b): y = m * a", "f32[2, 2, 3]"),
        ("y = m\nfor i in range(1, n): y[..., i] += x", "f32[2, 3]"),
    ],
)
def test_type(source, expected):
    assert type_of(source) == expected


def test_an_update_has_a_slice_or_an_index_for_each_axis():
    program = lower("y = m\ny[n, 1:] = 0", "y")
    update = only(program, "index_update")
    assert update.operands[0] is program.inputs["m"]
    assert merge_index(update.attrs["slices"], ["n"]) == ("n", slice(1, None))


def test_helpers_and_values_may_have_the_new_names():
    source = """
    def jvp(v): return -v
    def sort(v): return sin(v)
    def zeros(v): return cos(v)
    function, vmap, recompute = jvp(x), sort(x), zeros(x)
    """
    assert names(lower(source).body.ops) == ["negative", "sin", "cos"]


def test_sequences_pass_through_calls_and_recompute():
    source = """
    a = data(float[None], ragged=True)
    b = data(float[None], ragged=True)
    @function
    def pick(u, v):
        if c:
            u = v
        return u
    with recompute():
        z = pick(a, b)
    y = sequence_sum(z)
    """
    program = lower(source, "y")
    assert only(program, "sequence_sum").operands == only(program, "recompute").results


ARRAYS_INSIDE = """
def listed(v):
    return sum(array_stack(array_write(array(float), 0, v)))
def rule(g, y, v):
    return g
@custom_gradient(rule)
def f(v):
    return listed(v)
with vmap(x) as e:
    y = f(e) + listed(e)
dx = grad(y, x)
"""


def test_buffers_report_their_lengths_from_regions_that_write_no_state():
    pure = outline_gradients(thread_effects(buffer_arrays(lower(ARRAYS_INSIDE, "dx"), 4)).program)
    verify(pure)
    for op in pure.walk():
        if op.name == "custom_gradient":
            assert [str(result.type) for result in op.results] == ["f32", "i64"]
            assert op.captures() == []


def test_a_rule_that_could_outgrow_a_buffer_is_declined():
    program = lower(ARRAYS_INSIDE.replace("return g", "return listed(g)"), "dx")
    with pytest.raises(gradspec.Unsupported, match="a buffer is full"):
        buffer_arrays(program, 4)


def test_a_jvp_is_outlined_with_one_tangent_for_each_primal():
    pure = outline_gradients(lower("y, z = jvp([sin(x), d], [x, x], [1, 2])", "y"))
    verify(pure)
    op = only(pure, "pushforward")
    assert (len(op.operands), len(op.results), names(op.regions[0].ops)) == (2, 2, ["sin"])
