"""A traced cond raises if its branches yield slices that start at different elements."""

import sys

import torch

x = torch.tensor([1.0, 2.0, 3.0], requires_grad=True)


def inner():
    return torch.cond(x[1] > 0, lambda: (x * x)[1:], lambda: x[:2] * 3)


try:
    got = torch.autograd.grad(torch.cond(x[0] > 0, inner, lambda: x[:2] * 5).sum(), x)[0].tolist()
except RuntimeError as error:
    got = "an error about storage_offset" if "storage_offset" in str(error) else repr(error)
print(f"got {got}, right [0.0, 4.0, 6.0]")
sys.exit(got == [0, 4, 6])
