"""Dynamo writes a function with two arguments of one name, for a while_loop inside a scan."""

import sys

import torch
from torch._higher_order_ops import scan

bounds = torch.tensor([4.0, 9.0])


def trip(carries, i):
    def double(v):
        return (v * 2,)

    (v,) = torch.while_loop(
        lambda v: v < bounds.index_select(0, i.reshape(1)).sum(), double, (carries[0].clone(),)
    )
    return (v,), ()


try:
    got = scan(trip, (torch.tensor(1.0),), torch.arange(2))[0][0].item()
except RuntimeError as error:
    got = str(error).partition("\n")[0]
print(f"1, doubled until it reaches 4 and then 9: got {got}, right 16")
sys.exit("duplicate argument" not in str(got))
