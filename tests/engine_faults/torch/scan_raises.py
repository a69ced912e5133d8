"""Six loops that scan cannot differentiate."""

import sys

import torch
from torch._higher_order_ops import scan
from torch.utils.checkpoint import checkpoint

x = torch.tensor(2.0, requires_grad=True)
indices = torch.arange(2)


def integer_carry():
    start = torch.tensor(1.0), torch.tensor(0)
    (y, _), _ = scan(lambda carry, i: ((carry[0] * x, carry[1] + 1), ()), start, indices)
    return torch.autograd.grad(y, x)[0]


def second_derivative():
    y, _ = scan(lambda v, i: (v * x, ()), x.clone(), indices)
    (first,) = torch.autograd.grad(y, x, create_graph=True)
    return torch.autograd.grad(first, x)[0]


def nested():
    def power(v, i):
        return scan(lambda u, j: (u * x, ()), v.clone(), indices)[0], ()

    return torch.autograd.grad(scan(power, x.clone(), indices.clone())[0], x)[0]


def size_from_the_index():
    def trip(total, i):
        return total + (x * torch.ones(i.item() + 1)).square().sum(), ()

    y, _ = scan(trip, torch.tensor(0.0), indices)
    return torch.autograd.grad(y, x)[0]


def nested_compile_region():
    times_x = torch.compiler.nested_compile_region(lambda v: v * x)
    y, _ = scan(lambda v, i: (times_x(v), ()), x.clone(), indices)
    return torch.autograd.grad(y, x)[0]


def in_checkpoint():
    def block(x):
        return scan(lambda v, i: (v * x, ()), torch.ones_like(x), indices)[0].square()

    return torch.autograd.grad(checkpoint(block, x, use_reentrant=False), x)[0]


shown = []
for loop, right, error_text in (
    (integer_carry, 4, "outs_to_grad length"),
    (second_derivative, 12, "outs_to_grad length"),
    (nested, 80, "outs_to_grad length"),
    (size_from_the_index, 12, "'SymInt' object has no attribute"),
    (nested_compile_region, 12, "object has no attribute 'mode'"),
    (in_checkpoint, 32, "convert all Tensors to FakeTensors"),
):
    torch.compiler.reset()
    try:
        got = str(loop().item())
    except (AssertionError, RuntimeError) as error:
        got = error_text if error_text in str(error) else str(error)
    print(f"{loop.__name__}: got {got}, right {right}")
    shown.append(got == error_text)
sys.exit(not all(shown))
