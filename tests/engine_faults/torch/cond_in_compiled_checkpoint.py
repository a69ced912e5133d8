"""With aot_eager, a checkpoint that holds a cond cannot be compiled."""

import sys

import torch
from torch.utils.checkpoint import checkpoint


def branch(x):
    return torch.cond(x > 0, lambda: x * x * x, lambda: 5 * x)


@torch.compile(backend="aot_eager", fullgraph=True)
def step(x):
    return checkpoint(branch, x, use_reentrant=False)


x = torch.tensor(2.0, requires_grad=True)
try:
    got = str(torch.autograd.grad(step(x), x)[0].item())
except RuntimeError as error:
    got = " ".join(str(error).split())[:120]
print(f"gradient of x ** 3 at 2: got {got}, right 12")
sys.exit("no rule registered" not in got)
