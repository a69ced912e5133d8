"""Where a step leaves `to_static` to take its gradient."""

from __future__ import annotations

from gradspec import Block, GradientRequest, Op, Program, Value


def split_training_step(program: Program) -> tuple[list[Block], Op | None]:
    """The blocks to run in turn, and the gradient op that has one of them to itself, if any.

    A training step has one gradient op, at top level, that asks for inputs and states alone. Its
    forward is converted, and the gradient is taken from outside. No other gradient can be, so any
    other program stays one block.
    """
    ops = program.body.ops
    match [op for op in program.walk() if program.signatures[op.name].requests_gradient]:
        case [gradient] if gradient in ops and _asks_for_leaves(program, gradient):
            position = ops.index(gradient)
            blocks = _blocks(program, [ops[:position], (gradient,), ops[position + 1 :]])
            # A converted function cannot return an array.
            if all(value.type.kind == "tensor" for block in blocks for value in block.results):
                return blocks, gradient
    return _blocks(program, [ops]), None


def _asks_for_leaves(program: Program, gradient: Op) -> bool:
    request = GradientRequest.of(gradient)
    return set(program.externals).issuperset([*request.wrt, *request.no_grad])


def _blocks(program: Program, runs: list[tuple[Op, ...]]) -> list[Block]:
    """A block for each run that computes something, which yields what is needed afterwards."""
    # A literal is a Python number, which each block writes for itself.
    literals = tuple(
        op for op in program.body.ops if op.name == "constant" and op.result.literal is not None
    )
    needed: set[Value] = set(program.body.results)
    blocks: list[Block] = []
    for run in reversed(runs):
        if ops := tuple(op for op in run if op not in literals and op.name != "declare"):
            results = tuple(value for op in ops for value in op.results if value in needed)
            blocks.insert(0, Block(ops=literals + ops, results=results))
            needed.update(blocks[0].captures())
    return blocks
