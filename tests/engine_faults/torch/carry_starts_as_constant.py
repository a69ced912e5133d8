"""A carry whose initial value needs no gradient passes none from trip to trip."""

import sys

import torch

x = torch.tensor(2.0, requires_grad=True)
start = torch.tensor(0), torch.tensor(0.0)
_, y = torch.while_loop(lambda i, a: i < 3, lambda i, a: (i + 1, a + x), start)
got = torch.autograd.grad(y, x)[0].item()
print(f"gradient of 0 + x + x + x: got {got}, right 3")
sys.exit(got == 3)
