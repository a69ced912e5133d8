"""The engine's mechanisms matter: each is shown at work, and most are shown missing."""

import ast
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import gradspec
import gradspec_reference
from gradspec.harness.judge import check
from gradspec.harness.runner import BackendSpec, Runner
from gradspec.suite import find_case
from gradspec_reference import Reference, differentiate
from gradspec_reference.engine import ENGINE
from gradspec_reference.passes.ordering import order_effects, wait_for_readers
from gradspec_reference.runtime.containers import Elements


def status(case, variant, **options):
    with Runner(BackendSpec("reference", options=options, isolation="none")) as runner:
        return check(runner, case, variant).status


def compiled(source, *outputs, **options):
    return Reference(verify=True, **options).compile(gradspec.parse(source, outputs))


@pytest.mark.parametrize(
    ("missing", "name"),
    [(wait_for_readers, "decay_waits_for_reader"), (order_effects, "write_after_forward_read")],
)
def test_the_hostile_schedule_exposes_a_missing_pass(monkeypatch, missing, name):
    assert status(*find_case(name), schedule="hostile") == "passed"
    passes = [run_pass for run_pass in ENGINE.passes if run_pass is not missing]
    monkeypatch.setattr(Reference, "engine", replace(ENGINE, passes=passes))
    assert status(*find_case(name), schedule="hostile") == "wrong"


@pytest.mark.parametrize(("name", "count"), [("skip_vjp_relu_count", 1), ("skip_vjp_control", 2)])
def test_pruning_happens_in_autodiff_and_not_in_clean_up(name, count):
    program = differentiate(find_case(name)[1].program)
    assert [op.name for op in program.walk()].count("relu_grad") == count


def test_a_changed_expected_value_fails():
    case, variant = find_case("each_trip_keeps_its_values")
    [step] = variant.steps
    changed = {**step.fetch, "da": replace(step.fetch["da"], value=np.array(22.1))}
    assert status(case, variant) == "passed"
    assert status(case, replace(variant, steps=(replace(step, fetch=changed),))) == "wrong"


def test_seeds_give_different_orders():
    source = "x = data(float)\ny = sin(x) + cos(x) + exp(x) + tanh(x)"
    plans = (compiled(source, "y", schedule=seed).context.plan for seed in range(5))
    orders = {tuple(op.name for op in plan.order[plan.program.body]) for plan in plans}
    assert len(orders) > 1


def test_the_engine_does_not_use_autograd():
    files = Path(gradspec_reference.__file__).parent.rglob("*.py")
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_text())))
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    assert "matmul" in attributes
    assert attributes.isdisjoint({"autograd", "requires_grad_", "func", "grad"})


SPARSE = """
ids = data(i64[None])
n = data(i64)
table = parameter(float[4, 2], init=1)
loss = 0.0
for i in range(n):
    if i != 1:
        loss = loss + sum(embedding(table, ids, sparse=True))
minimize(loss, sgd(0.25))
"""


@pytest.mark.parametrize(
    ("ids", "trips", "rows"), [([2, 0, 2], 3, [0.5, 1, 0, 1]), ([], 3, [1] * 4), ([1], 0, [1] * 4)]
)
def test_a_sparse_gradient_crosses_regions_and_updates_its_rows_in_place(ids, trips, rows):
    step = compiled(SPARSE)
    [update] = (op for op in step.context.plan.program.walk() if op.name == "descend")
    assert update.operands[1].type.kind == "rows"
    assert "to_dense" not in step.dump()
    address = step.cells["table"].tensor.data_ptr()
    step.run({"ids": np.array(ids, np.int64), "n": trips}, [])
    assert step.cells["table"].tensor.data_ptr() == address
    assert step.state()["table"].tolist() == [[row, row] for row in rows]


@pytest.mark.parametrize(
    "keeps",
    [
        "old = w",
        "old = reshape(stop_gradient(w), [2])",
        "old = array_read(array_write(array(float[2]), 0, w), 0)",
        "old = w * 0\nfor i in range(2):\n  if i > 0:\n    old = w",
        "assign(s, w)\nold = s",
    ],
)
def test_an_update_is_not_in_place_while_the_old_value_can_be_seen(keeps):
    head = "w = parameter(float[2], init=[1, 2])\ns = variable(float[2], init=0)\n"
    step = compiled(f"{head}{keeps}\nminimize(sum(w * w), sgd(1))\nlate = old * w", "late")
    assert step.run({}, ["late"])["late"].tolist() == [-1, -4]


@pytest.mark.parametrize(
    ("source", "right", "in_place"),
    [
        ("y = relu(w * 2)", [0, 4], 1),
        ("y = relu(w) + w", [-1, 4], 0),
        ("y = relu(reshape(w, [2])) + w", [-1, 4], 0),
        ("h = w * 2\ny = relu(h) + h", [-2, 8], 0),
        ("y = w * 2\nassign(w, relu(y) - y + w)", [-2, 4], 0),
        ("h = y = w * 2\nfor i in range(2):\n  y = y + relu(h) + h", [-6, 20], 0),
    ],
)
def test_a_relu_overwrites_only_what_nothing_else_uses(source, right, in_place):
    step = compiled(f"w = parameter(float[2], init=[-1, 2])\n{source}", "y")
    assert step.run({}, ["y"])["y"].tolist() == right
    assert len(step.context.plan.in_place) == in_place


def test_state_shares_no_memory_with_feeds_results_or_other_executables():
    source = "x = data(float[2])\nw = parameter(float[2], init=1)\ny = assign(w, x)"
    program, backend = gradspec.parse(source, ["y"]), Reference()
    step, other = backend.compile(program), backend.compile(program)
    x = np.array([3, 4], np.float32)
    y = step.run({"x": x}, ["y"])["y"]
    x[:] = y[:] = step.state()["w"][:] = 0
    assert step.state()["w"].tolist() == [3, 4]
    assert other.state()["w"].tolist() == [1, 1]


def test_every_version_of_an_array_keeps_its_elements():
    random = np.random.RandomState(0)
    versions = [(Elements({}), {})]
    for number in range(300):
        elements, model = versions[random.randint(len(versions))]
        assert (elements.current(), elements.count) == (model, len(model))
        index, value = random.randint(6), torch.tensor(number) if number % 4 else None
        changed = {k: v for k, v in {**model, index: value}.items() if v is not None}
        versions.append((elements.updated(index, value), changed))


def test_nothing_recurses_on_depth_or_on_trips():
    source = """
x = data(float)
y, a = x, array(float)
for i in unroll(1500):
    y = -y
for i in range(3000):
    a = array_write(a, i, y * x)
g = grad(array_stack(a), x)
h = grad(g, x)
"""
    results = compiled(source, "g", "h").run({"x": 2}, ["g", "h"])
    assert (results["g"], results["h"]) == (12000, 6000)


def test_a_kernel_error_names_the_op_and_its_line():
    step = compiled(
        "i = data(i64)\nif i > 0:\n  y = array_read(array(float), i)\nelse:\n  y = 0.0", "y"
    )
    with pytest.raises(IndexError, match="index 2 is out of range") as raised:
        step.run({"i": 2}, ["y"])
    assert raised.value.__notes__ == ["in array_read, from line 3 of the program"]


@pytest.mark.parametrize(
    ("feed", "cause"),
    [
        ({}, "'xs' is not fed"),
        ({"xs": [1, 2], "x": 1}, "no input 'x'; did you mean 'xs'"),
        ({"xs": [1, 2, 3]}, r"fed shape \[3\]"),
        ({"xs": [1.5, 2]}, "cannot hold"),
        ({"xs": gradspec.Ragged([1, 2], [2])}, "does not take a Ragged"),
    ],
)
def test_a_bad_feed_names_its_cause(feed, cause):
    with pytest.raises(gradspec.BadFeed, match=cause):
        compiled("xs = data(i64[2])").run(feed, [])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"schedule": "hostil"}, "program, hostile or a seed"),
        ({"shedule": "1"}, "did you mean 'schedule'"),
        ({"verify": "maybe"}, "true or false"),
        ({"import": "no_such_device_module"}, "no_such_device_module"),
    ],
)
def test_a_bad_option_names_its_cause(options, cause):
    with pytest.raises((ValueError, TypeError, ImportError), match=cause):
        Reference(**options)
