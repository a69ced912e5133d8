"""The backward of cond and of while_loop is differentiated again as if it were partly constant."""

import sys

import torch


def second_derivative(y, x):
    (first,) = torch.autograd.grad(y, x, create_graph=True)
    return torch.autograd.grad(first + 0 * x, x)[0].item()


x = torch.tensor(2.0, requires_grad=True)
branch = second_derivative(torch.cond(x > 0, lambda: x * x * x, lambda: -x), x)
print(f"x ** 3 at 2 in cond: got {branch}, right 12")

_, y = torch.while_loop(lambda i, v: i < 2, lambda i, v: (i + 1, v * v), (torch.tensor(0), x))
loop = second_derivative(y, x)
print(f"x ** 4 at 2 in while_loop: got {loop}, right 48")
sys.exit(branch == 12 or loop == 48)
