"""A gradient from a compiled backward may pass for a constant, and not raise, when it is used."""

import sys

import torch

x = torch.tensor([[1.0, 2.0], [3.0, -4.0]], requires_grad=True)
w = torch.tensor([[0.5, 1.0], [2.0, -0.5]], requires_grad=True)


def penalised_gradient(score):
    y = score(x, w)
    (dx,) = torch.autograd.grad(y, x, create_graph=True)
    return torch.autograd.grad((dx * dx).sum() + w.sum(), w)[0].tolist()


def score(x, w):
    return (x @ w.T).relu().sum()


right = penalised_gradient(score)
try:
    got = penalised_gradient(torch.compile(score, backend="aot_eager"))
except RuntimeError as error:
    sys.exit(f"it is refused: {error}")
print(f"gradient of a gradient penalty: got {got}, right {right}")
sys.exit(got == right)
