"""The torch adapter uses torch's own regions, and hides none of their faults."""

import numpy as np
import pytest
import torch

import gradspec
from gradspec_backends.torch import Torch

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


@pytest.mark.parametrize("compiler", ["none", "eager"])
def test_regions_are_differentiated_by_their_own_autograd(compiler):
    step = Torch(compiler=compiler).compile(gradspec.parse(LOOP_OF_BRANCHES, ["v", "dx"]))
    assert step.run({"x": np.array(2, np.float32)}, ["v", "dx"]) == {"v": 36, "dx": 36}
    assert "torch.cond(" in step.dump()
    assert "WhileLoop" in step.results[0].grad_fn.name()


def test_aot_autograd_declines_a_second_derivative():
    program = gradspec.parse("x = data(float)\nh = grad(grad(x * x * x, x), x)", ["h"])
    with pytest.raises(gradspec.Unsupported, match="AOTAutograd"):
        Torch(compiler="aot_eager").compile(program).run({"x": np.array(2, np.float32)}, ["h"])


def test_an_unknown_compiler_is_named():
    with pytest.raises(ValueError, match=r"'inductor', not 'indutcor'"):
        Torch(compiler="indutcor")


@pytest.mark.parametrize(
    ("branch", "feature"),
    [
        ("y = x * 2", None),
        ("y = reshape(x * 2, [2])", None),
        ("y = x", "aliased_result"),
        ("y = reshape(x, [2])", "aliased_view"),
        ("y = x * view", "aliased_view"),
    ],
)
def test_a_clone_is_made_only_where_it_is_declared(branch, feature):
    source = f"x = data(float[2])\nview = x[:]\nif x[0] > 0:\n    {branch}\nelse:\n    y = -x"
    program = gradspec.parse(source, ["y"])
    assert program.features & set(Torch.emulated) == {feature} - {None}
    assert (".clone(" in Torch().compile(program).dump()) == bool(feature)


def test_running_leaves_dynamo_on_for_the_rest_of_the_process():
    Torch().compile(gradspec.parse("y = 1.0", ["y"])).run({}, ["y"])
    traced = torch.compile(lambda x: x + torch.compiler.is_dynamo_compiling(), backend="eager")
    assert traced(torch.zeros(())) == 1
