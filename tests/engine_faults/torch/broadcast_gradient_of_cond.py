"""Inside a loop, the backward of a cond raises if only one branch's gradient is a broadcast."""

import sys

import torch

x = torch.tensor([-2.0, 3.0], requires_grad=True)


def body(i, y):
    return i + 1, torch.cond(i == 0, lambda: y + 2 * x.sum(), lambda: y * 3)


start = torch.tensor(0), torch.tensor(1.0, requires_grad=True)
_, y = torch.while_loop(lambda i, y: i < 2, body, start)
try:
    got = torch.autograd.grad(y, x)[0].tolist()
except AssertionError as error:
    got = repr(error)
print(f"gradient of (1 + 2 * sum(x)) * 3: got {got}, right [6.0, 6.0]")
sys.exit(got == [6, 6])
