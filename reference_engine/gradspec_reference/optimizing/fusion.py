"""Makes one torch call of a product and the sum that takes it."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from functools import partial

import torch

from gradspec import Block, Op, Value
from gradspec_reference.passes.plan import Plan
from gradspec_reference.runtime.context import Kernel
from gradspec_reference.runtime.tensor_kernels import Function

_PRODUCTS = ("multiply", "square", "pow")
_FUSED: dict[tuple[str, str], Function] = {
    ("add", "multiply"): torch.addcmul,
    ("subtract", "multiply"): partial(torch.addcmul, value=-1),
    ("add", "matmul"): torch.addmm,
}

KERNELS: dict[str, Kernel] = {"fused": lambda op, context: _FUSED[op.attrs["of"]]}


def fuse_products(plan: Plan) -> None:
    """`a + b * c`, `a - b * c` and `a + b @ c`, where nothing else uses the product.

    The fused call does not round the product. So `a` must not be a product too, nor its negative,
    or `x * x - y * y` could fall below 0 where `x` equals `y`.
    """
    users = Counter(value for op in plan.program.walk() for value in op.operands)
    users.update(value for block in plan.blocks() for value in block.results)
    rounded = {op.result for op in plan.program.walk() if op.name in _PRODUCTS}
    for op in plan.program.walk():
        if op.name == "negative" and op.operands[0] in rounded:
            rounded.add(op.result)

    def fused(block: Block) -> Block:
        ops: dict[Op, None] = {}
        products: dict[Value, Op] = {}
        for op in block.ops:
            if op.regions:
                op = replace(op, regions=tuple(map(fused, op.regions)))
            elif op.name in ("multiply", "matmul") and users[op.result] == 1:
                products[op.result] = op
            elif op.name in ("add", "subtract"):
                orders = [op.operands, op.operands[::-1]] if op.name == "add" else [op.operands]
                for term, other in orders:
                    product = products.get(other)
                    if product and term not in rounded and _can_fuse(op, product):
                        del ops[product]
                        attrs = {"of": (op.name, product.name)}
                        op = replace(
                            op, name="fused", operands=(term, *product.operands), attrs=attrs
                        )
                        break
            ops[op] = None
        return replace(block, ops=tuple(ops))

    plan.set_body(fused(plan.program.body))


def _can_fuse(total: Op, product: Op) -> bool:
    """In half precision each op must round, and `addmm` broadcasts only its first operand."""
    type = total.result.type
    if type.dtype not in ("f32", "f64") or (total.name, product.name) not in _FUSED:
        return False
    if product.name == "multiply":
        return True
    are_matrices = all(x.type.rank == 2 and x.type.size for x in product.operands)
    return are_matrices and type == product.result.type
