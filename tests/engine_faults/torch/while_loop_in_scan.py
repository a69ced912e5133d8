"""Dynamo writes a function with two arguments of one name, for a while_loop inside a scan."""

import sys

import torch
from torch._higher_order_ops import scan


def trip(carries, i):
    # The names clash only if the start has a variable, and both functions capture i.
    start = i + 1.0
    (v,) = torch.while_loop(lambda v: v < i + 4, lambda v: (v * (i + 2),), (start,))
    return (v,), ()


try:
    got = scan(trip, (torch.tensor(1.0),), torch.arange(2))[0][0].item()
except RuntimeError as error:
    got = str(error).partition("\n")[0]
print(f"in the last trip, 2 is tripled until it reaches 5: got {got}, right 6")
sys.exit("duplicate argument" not in str(got))
