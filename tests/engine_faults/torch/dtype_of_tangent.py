"""In forward mode, a Python float beside a tensor of rank 0 makes the tangent a float64."""

import sys

import torch

x = torch.tensor(2.0)
y, tangent = torch.func.jvp(lambda v: v * 3.0, (x,), (torch.ones_like(x),))
print(f"dtype of the tangent of x * 3.0: got {tangent.dtype}, right {y.dtype}")
sys.exit(tangent.dtype == y.dtype)
