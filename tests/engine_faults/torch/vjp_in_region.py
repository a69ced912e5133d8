"""Inside a region that has an operand which needs a gradient, torch.func gives zeros."""

import sys

import torch


def derivative_of_cube(x):
    return torch.cond(x > 0, lambda: torch.func.grad(lambda a: a * a * a)(x), lambda: -x).item()


plain = derivative_of_cube(torch.tensor(2.0))
got = derivative_of_cube(torch.tensor(2.0, requires_grad=True))
print(f"derivative of x ** 3 at 2: got {got}, right 12 (without requires_grad: {plain})")
sys.exit(got == 12)
