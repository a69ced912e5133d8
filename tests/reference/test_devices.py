"""What can be shown about devices without one. torch's `meta` device has shapes but no data, so
whatever is made on it by default, or read back from it, fails. `test_stand_in.py` has the rest."""

import numpy as np
import pytest
import torch

import gradspec
from gradspec.harness.judge import check
from gradspec.harness.runner import BackendSpec, Runner
from gradspec.suite import load_suite
from gradspec_reference import Reference


def test_the_suite_passes_with_no_usable_default_device_and_a_hostile_schedule():
    """The optimising passes are off, since every other run of the suite has them on."""
    options = {"schedule": "hostile", "verify": "true", "optimize": "false"}
    spec = BackendSpec("reference", options=options, isolation="none")
    with torch.device("meta"), Runner(spec) as runner:
        assert torch.empty(1).is_meta
        results = [check(runner, case, case.variants[0]) for case in load_suite()]
    assert len(results) > 400
    assert [(result.id, result.message) for result in results if result.status != "passed"] == []


COUNTED = """
x = data(float[None, 2])
n = data(i64)
y, i, a = x, 0, array(float[None, 2])
while (i < n) & (array_length(a) < dim(x, 0)):
    if i % 2 == 0:
        y = y * astype(i, float) + x[i]
    for j in range(i):
        y = sin(y)
    a, i = array_write(a, i, y), i + 1
dx = grad(grad(array_stack(a), x), x)
"""


def test_counters_and_their_predicates_never_read_the_device():
    step = Reference(device="meta", verify=True).compile(gradspec.parse(COUNTED, ["i", "dx"]))
    assert step.run({"x": np.ones((3, 2)), "n": 5}, ["i"]) == {"i": 3}
    assert "to_device" in step.dump()


def test_a_predicate_on_data_does_read_the_device():
    source = "x = data(float)\nwhile x < 3:\n  x = x + 1"
    step = Reference(device="meta").compile(gradspec.parse(source, ["x"]))
    with pytest.raises(RuntimeError, match="meta"):
        step.run({"x": 1}, [])


@pytest.mark.parametrize("device", ["cuda:99", "no_such_device"])
def test_an_absent_device_is_an_error(device):
    with pytest.raises(ValueError, match=f"cannot use the device '{device}'"):
        Reference(device=device)


def test_a_dtype_that_the_device_lacks_is_unsupported():
    class NoFloat64(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            if (kwargs or {}).get("dtype") is torch.float64:
                raise TypeError("this device has no float64")
            return function(*args, **kwargs or {})

    with NoFloat64():
        engine = Reference()
    assert list(engine.unsupported) == ["f64"]
    with pytest.raises(gradspec.Unsupported, match="has no f64"):
        engine.compile(gradspec.parse("y = 1.0", ["y"], "f64"))


def test_the_lazy_device_still_has_the_faults_that_are_worked_around():
    """Each line is torch's alone. Once one fails, its workaround can go."""
    device = Reference(device="lazy").torch_device
    a, b, x = (torch.tensor(value).to(device) for value in (3.0, 5.0, [[[[1.0, 2.0]]]]))
    assert (a * a * b).item() == (a * b * b).item()  # They are 45 and 75.
    with pytest.raises(RuntimeError, match="not a lazy tensor"):
        x.split_with_sizes([1, 1], 3)[0] * a
    with pytest.raises(RuntimeError, match="as_strided"):
        torch.any(x > 0, (0, 1))
    window = (1, 1), (0, 0), (1, 1), False, (0, 0), 1
    with pytest.raises(RuntimeError, match="INTERNAL ASSERT"):
        torch.ops.aten.convolution_backward(x[..., :1], x, x, None, *window, [True, False, False])
