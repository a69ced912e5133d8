"""The backward of a region runs its forward again, and so draws another dropout mask."""

import sys

import torch

torch.manual_seed(0)
x = torch.ones(64, requires_grad=True)
y = torch.cond(x.sum() > 0, lambda: torch.nn.functional.dropout(x), lambda: -x)
(gradient,) = torch.autograd.grad(y.sum(), x)
differing = int((gradient != y).sum())
print(f"elements at which the two masks differ: got {differing} of 64, right 0")
sys.exit(differing == 0)
