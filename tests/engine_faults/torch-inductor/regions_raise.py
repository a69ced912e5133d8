"""Two regions that aot_eager runs, and on which Inductor raises."""

import sys

import torch
from torch._higher_order_ops import scan


def constant_in_a_branch(x):
    """Inductor inlines a constant of up to eight elements, and leaves a longer one unset."""
    x = x.detach()
    y = torch.cond(x > 0, lambda: x * torch.tensor([1.0] * 9), lambda: x * torch.zeros(9))
    return y.sum()


def tanh_as_the_carry(x):
    return scan(lambda carry, i: (x.tanh(), ()), torch.full((), 0.5), torch.arange(3))[0]


shown = []
for region, error_text in (
    (constant_in_a_branch, "non-tensor input"),
    (tanh_as_the_carry, "scan might be aliasing"),
):
    x = torch.tensor(2.0, requires_grad=True)
    right = torch.compile(region, backend="aot_eager", fullgraph=True)(x).item()
    torch.compiler.reset()
    try:
        got = str(torch.compile(region, fullgraph=True)(x).item())
    except RuntimeError as error:
        got = error_text if error_text in str(error) else str(error)
    print(f"{region.__name__}: got {got}, right {right:.3f}")
    shown.append(got == error_text)
sys.exit(not all(shown))
