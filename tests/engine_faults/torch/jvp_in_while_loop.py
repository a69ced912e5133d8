"""The backward of a while_loop whose body calls torch.func.jvp raises."""

import sys

import torch

x = torch.tensor(2.0, requires_grad=True)


def trip(i, v):
    return i + 1, torch.func.jvp(lambda u: u * u, (v,), (torch.ones_like(v),))[1].clone()


_, y = torch.while_loop(lambda i, v: i < 1, trip, (torch.tensor(0), x))
try:
    got = torch.autograd.grad(y, x)[0].item()
except RuntimeError as error:
    got = str(error)[:60]
print(f"gradient of the tangent of x * x: got {got}, right 2")
sys.exit(got == 2)
