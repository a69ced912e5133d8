"""Tests that need the device in their own process. `test_stand_in.py` runs them."""

import numpy as np
import pytest
import torch

import gradspec
from gradspec_reference import Reference
from reference import stand_in


def ones(*shape, device="standin", dtype=torch.float32):
    return torch.ones(shape, device=device, dtype=dtype)


@pytest.mark.parametrize(
    ("call", "refusal"),
    [
        (lambda: ones(2) + torch.ones(2), "same device"),
        (lambda: ones(2) + ones(2, device="standin:1"), "same device"),
        (lambda: torch.ones(()).add_(ones()), "same device"),
        (lambda: torch.stack([ones(), torch.ones(())]), "same device"),
        (lambda: ones(2).index_select(0, torch.tensor([0])), "same device"),
        (lambda: ones(2, 2, dtype=torch.int64) @ ones(2, 2, dtype=torch.int64), "not implemented"),
        (lambda: torch.ones(()).to("standin", non_blocking=True), "outlive"),
        (lambda: ones(2, device="standin:4"), "invalid device"),
    ],
)
def test_it_refuses(call, refusal):
    with pytest.raises(RuntimeError, match=refusal):
        call()


def test_it_holds_data_and_takes_a_host_scalar():
    assert (ones(2) * torch.tensor(3.0)).cpu().tolist() == [3, 3]


def test_the_engine_turns_off_tf32_and_reduced_precision_however_they_were_set():
    near_one = 1 + 2**-20
    torch.backends.fp32_precision = "tf32"
    torch.backends.cuda.matmul.fp32_precision = torch.backends.cudnn.conv.fp32_precision = "tf32"
    x = ones(1, 1, 1, 1) * near_one
    assert (x @ ones(1, 1)).item() == torch.conv2d(x, ones(1, 1, 1, 1)).item() == 1
    Reference(device="standin")
    assert (x @ ones(1, 1)).item() == torch.conv2d(x, ones(1, 1, 1, 1)).item() == near_one
    assert not torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction
    assert not torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction


@pytest.mark.parametrize(
    "shapes",
    [
        ((3,), (3,)),
        ((3,), (2, 3, 4)),
        ((2, 4, 3), (3,)),
        ((2, 1, 4, 3), (5, 3, 2)),
        ((2, 0), (0, 3)),
    ],
)
def test_integer_matmul_is_exact_beyond_float64(shapes):
    random = np.random.RandomState(0)
    a, b = (random.randint(-(2**30), 2**30, shape) for shape in shapes)
    source = f"a = data(i64{list(a.shape)})\nb = data(i64{list(b.shape)})\ny = a @ b"
    step = Reference(device="standin:1").compile(gradspec.parse(source, ["y"]))
    np.testing.assert_array_equal(step.run({"a": a, "b": b}, ["y"])["y"], a @ b, strict=True)


def test_a_counted_loop_waits_for_the_device_no_more_with_more_trips():
    source = "x = data(float[2])\nn = data(i64)\nfor i in range(n):\n  x = x + astype(i, float)"
    step = Reference(device="standin").compile(gradspec.parse(source, ["x"]))
    waits = []
    for trips in 1, 20:
        before = stand_in.driver.waits
        assert step.run({"x": [0, 0], "n": trips}, ["x"])["x"][0] == sum(range(trips))
        waits.append(stand_in.driver.waits - before)
    assert waits == [2, 2]  # To feed and to fetch.


def test_synchronize_reaches_the_device():
    step = Reference(device="standin").compile(gradspec.parse("y = 1.0", ["y"]))
    before = stand_in.driver.waits
    step.synchronize()
    assert stand_in.driver.waits == before + 1


def test_synchronize_runs_what_the_lazy_device_has_put_off():
    source = "w = parameter(float[2], init=1)\nminimize(sum(w * w), sgd(0.25))"
    step = Reference(device="lazy").compile(gradspec.parse(source, []))
    step.run({}, [])
    assert "aten::" in torch._C._lazy._get_tensors_text([step.cells["w"].tensor])
    step.synchronize()
    assert "aten::" not in torch._C._lazy._get_tensors_text([step.cells["w"].tensor])
    assert step.state()["w"].tolist() == [0.5, 0.5]
