"""The torch adapter uses torch's own regions, and hides none of their faults."""

import numpy as np
import pytest
import torch

import gradspec
from gradspec_backends.torch import Torch, keep_full_precision

LOOP_OF_BRANCHES = """
x = data(float)
v = x
for i in range(2):
    if i < 1:
        v = v * 3
    else:
        v = v * v
dx = grad(v, x)
"""


@pytest.mark.parametrize(("api", "node"), [("operators", "WhileLoop"), ("public", "Scan")])
def test_regions_are_differentiated_by_their_own_autograd(api, node):
    step = Torch(api=api).compile(gradspec.parse(LOOP_OF_BRANCHES, ["v", "dx"]))
    assert step.run({"x": np.array(2, np.float32)}, ["v", "dx"]) == {"v": 36, "dx": 36}
    assert "torch.cond(" in step.dump()
    assert node in step.results[0].grad_fn.name()


def test_the_quick_path_is_the_default_and_says_what_it_skips():
    assert {"if", "while", "for"} <= set(Torch().emulated)
    assert {"if", "while", "for"}.isdisjoint(Torch(api="public").emulated)


@pytest.mark.parametrize(
    ("count", "loop"), [("2", "scan"), ("two", "scan"), ("0", "while_loop"), ("n", "while_loop")]
)
def test_a_positive_constant_count_is_a_scan(count, loop):
    source = f"n = data(i64)\ntwo = 2\nv = 1.0\nfor i in range({count}):\n    v = v * 3"
    assert f"runtime.{loop}(" in Torch(api="public").compile(gradspec.parse(source, ["v"])).dump()


@pytest.mark.parametrize(
    ("options", "message"),
    [({"api": "publik"}, "not 'publik'"), ({"api": "operators", "compiler": "eager"}, "Dynamo")],
)
def test_a_faulty_api_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        Torch(**options)


@pytest.mark.parametrize(
    ("branch", "declared"),
    [
        ("y = x * 2", None),
        ("y = reshape(x * 2, [2])", None),
        ("y = x", "aliased_result"),
        ("y = reshape(x, [2])", "aliased_view"),
        ("y = x * view", "aliased_view"),
        ("y = concat([x, x])[1:3]", "layout"),
        ("y = broadcast_to(sum(x), [2])", "layout"),
        ("y = permute_dims(x, [0])", "layout"),
    ],
)
def test_a_clone_is_made_only_where_it_is_declared(branch, declared):
    source = f"x = data(float[2])\nview = x[:]\nif x[0] > 0:\n    {branch}\nelse:\n    y = -x"
    program, backend = gradspec.parse(source, ["y"]), Torch(api="public")
    step = backend.compile(program)
    assert {*program.features & set(backend.emulated), *step.emulations()} == {declared} - {None}
    assert (".clone(" in step.dump()) == bool(declared)


@pytest.mark.parametrize(
    ("line", "declared", "right"),
    [
        ("y = arange(1, 6, 2)", None, [1, 3, 5]),
        ("y = arange(6, 1, 2)", "empty_range", []),
        ("y = permute_dims(reshape(x, [1, 2]), [1, 0])", None, [[2], [3]]),
        ("y = x\nfor i in range(2):\n    y = y * x", "aliased_carry", [8, 27]),
    ],
)
def test_a_workaround_is_declared_for_the_programs_that_need_it(line, declared, right):
    step = Torch(api="public").compile(gradspec.parse(f"x = data(float[2])\n{line}", ["y"]))
    assert step.run({"x": np.array([2, 3], np.float32)}, ["y"])["y"].tolist() == right
    assert set(step.emulations()) == {declared} - {None}


def test_the_device_is_the_one_that_torch_gives():
    assert Torch(device="cpu:0").device == "cpu"


def test_tf32_is_turned_off_though_the_process_asked_for_it():
    matmul, cudnn = torch.backends.cuda.matmul, torch.backends.cudnn
    matmul.fp32_precision = cudnn.conv.fp32_precision = "tf32"
    keep_full_precision()
    assert (matmul.fp32_precision, cudnn.conv.fp32_precision) == ("ieee", "ieee")
    assert (matmul.allow_tf32, cudnn.allow_tf32) == (False, False)


def test_running_leaves_dynamo_on_for_the_rest_of_the_process():
    Torch().compile(gradspec.parse("y = 1.0", ["y"])).run({}, ["y"])
    traced = torch.compile(lambda x: x + torch.compiler.is_dynamo_compiling(), backend="eager")
    assert traced(torch.zeros(())) == 1
