"""The third derivative of layer_norm differs from that of its formula."""

import sys

import torch

x, v, u = torch.tensor([[1, 2, 4, -1], [1, -2, 0.5, 3], [2, -1, 3, 1]], dtype=torch.float64)


def third_derivative(normalize):
    t = torch.zeros((), dtype=torch.float64, requires_grad=True)
    y = (normalize(x + t * v) * u).sum()
    for _ in range(3):
        (y,) = torch.autograd.grad(y, t, create_graph=True)
    return y.item()


got = third_derivative(lambda h: torch.nn.functional.layer_norm(h, [4]))
right = third_derivative(lambda h: (h - h.mean()) / (h.var(correction=0) + 1e-5).sqrt())
print(f"third derivative of layer_norm: got {got:.4f}, right {right:.4f}")
sys.exit(abs(got - right) < 1e-6)
