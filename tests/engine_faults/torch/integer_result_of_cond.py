"""The backward of a cond that yields an integer beside a float raises."""

import sys

import torch

x = torch.tensor([1.0, 2.0], requires_grad=True)
y, _ = torch.cond(x.sum() > 0, lambda: (x * 3, x.argmax()), lambda: (-x, x.argmin()))
try:
    got = torch.autograd.grad(y.sum(), x)[0].tolist()
except AssertionError as error:
    got = repr(error)
print(f"gradient of x * 3: got {got}, right [3.0, 3.0]")
sys.exit(got == [3, 3])
