"""A checkpoint inside vmap runs again in the backward, on tensors whose vmap has ended."""

import sys

import torch
from torch.utils.checkpoint import checkpoint

x = torch.tensor([1.0, 3.0], requires_grad=True)
y = torch.vmap(lambda row: checkpoint(torch.square, row, use_reentrant=False))(x)
try:
    got = torch.autograd.grad(y.sum(), x)[0].tolist()
except RuntimeError as error:
    got = str(error)[:70]
print(f"gradient of the square of each row: got {got}, right [2.0, 6.0]")
sys.exit("may have escaped" not in got)
