"""Inside a loop, the backward of a while_loop raises if its carry's gradient is a broadcast."""

import sys

import torch

x = torch.tensor([1.0, 2.0], requires_grad=True)


def repeat(trips, step, v):
    start = torch.tensor(0), v
    return torch.while_loop(lambda i, v: i < trips, lambda i, v: (i + 1, step(v)), start)[1]


v = repeat(2, lambda v: repeat(1, lambda v: x * v.sum(), v), x * 1)
try:
    got = torch.autograd.grad(v, x, torch.tensor([1.0, 10.0]))[0].tolist()
except RuntimeError as error:
    got = " ".join(str(error).split())[:160]
print(f"gradient of x * sum(x) ** 2: got {got}, right [135.0, 216.0]")
sys.exit("differ in 'stride" not in got)
