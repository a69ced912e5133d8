"""The derivative of expm1 is taken as its result plus 1, which cancels to 0 in the tail."""

import math
import sys

import torch

x = torch.tensor(-40.0, dtype=torch.float64, requires_grad=True)
got = torch.autograd.grad(x.expm1(), x)[0].item()
print(f"derivative of expm1 at -40: got {got}, right {math.exp(-40):.3g}")
sys.exit(got != 0)
