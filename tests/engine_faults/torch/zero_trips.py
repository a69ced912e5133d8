"""The backward of a while_loop that never ran takes one trip."""

import sys

import torch

x = torch.tensor(2.0, requires_grad=True)
_, y = torch.while_loop(lambda i, v: i < 0, lambda i, v: (i + 1, v * 3), (torch.tensor(0), x))
got = torch.autograd.grad(y, x)[0].item()
print(f"gradient of zero trips of v * 3: got {got}, right 1")
sys.exit(got == 1)
