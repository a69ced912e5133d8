"""The backward of a cond raises if a checkpoint in it writes to a tensor that it has just made."""

import sys

import torch
from torch.utils.checkpoint import checkpoint


def block(x):
    h = 2 * x
    h[0] = x[1]
    return h * x


def recomputed(x):
    return checkpoint(block, x, use_reentrant=False)


x = torch.tensor([1.0, 3.0], requires_grad=True)
(right,) = torch.autograd.grad(recomputed(x).sum(), x)
try:
    y = torch.cond(x[0] > 0, recomputed, lambda x: x.clone(), (x,))
    got = torch.autograd.grad(y, x, torch.ones(2))[0].tolist()
except RuntimeError as error:
    got = str(error).splitlines()[0]
print(f"got {got}, right {right.tolist()} as without the cond")
sys.exit("has been mutated" not in got)
