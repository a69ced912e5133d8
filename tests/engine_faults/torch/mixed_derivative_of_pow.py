"""At an exponent of 0 the gradient of a power's base is masked, and no longer depends on it."""

import sys

import torch

x, y = torch.tensor(2.0, requires_grad=True), torch.tensor(0.0, requires_grad=True)
(dx,) = torch.autograd.grad(x**y, x, create_graph=True)
got = torch.autograd.grad(dx, y)[0].item()
print(f"derivative of x ** y by x and then by y, at (2, 0): got {got}, right 0.5")
sys.exit(got == 0.5)
