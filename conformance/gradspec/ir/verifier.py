"""Checks that a program is well formed. A failure here is a bug in whatever built it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from gradspec.ir.gradients import GRADIENT_OPS, GradientRequest, loop_carries
from gradspec.ir.graph import Block, Op, Program, Value
from gradspec.ir.printer import program_lines
from gradspec.ir.types import INTEGERS, Type
from gradspec.ops import SIGNATURES, Mismatch, Signature
from gradspec.ops.signature import require

_CONTEXT_LINES = 3


class InvalidProgram(Exception):
    """The IR breaks one of its rules. The message shows the ops around the fault."""


def _compatible(a: Type, b: Type) -> bool:
    return a is b or ((a.kind, a.dtype) == (b.kind, b.dtype) and a.admits(b.shape))


def _require_types(values: Sequence[Value], types: Sequence[Type], what: str) -> None:
    require(len(values) == len(types), f"has {len(values)} {what}, but needs {len(types)}")
    for value, wanted in zip(values, types, strict=True):
        if not _compatible(value.type, wanted):
            raise Mismatch(f"has {value.type} among its {what}, where it needs {wanted}")


def _types(values: Sequence[Value]) -> list[Type]:
    return [value.type for value in values]


def is_predicate(type: Type) -> bool:
    return type.kind == "tensor" and type.dtype == "bool" and set(type.shape) <= {1}


def is_integer_scalar(type: Type) -> bool:
    return type.kind == "tensor" and type.dtype in INTEGERS and not type.shape


def _require_predicate(values: Sequence[Value]) -> None:
    require(len(values) == 1 and is_predicate(values[0].type), "needs one bool as its predicate")


def _check_if(op: Op) -> None:
    _require_predicate(op.operands)
    for branch in op.regions:
        require(not branch.args, "has a branch with arguments")
        _require_types(branch.results, _types(op.results), "yielded values")


def _check_carries(op: Op) -> None:
    body, counted = op.regions[-1], op.name == "for"
    counts = {len(op.operands) - counted, len(body.args) - counted, len(body.results)}
    require(counts == {len(op.results)}, "has operands, arguments and results of unequal number")
    for *forms, result in loop_carries(op):
        _require_types(forms, [result.type] * len(forms), "forms of a carry")


def _check_while(op: Op) -> None:
    _check_carries(op)
    _require_types(op.regions[0].args, _types(op.results), "condition arguments")
    _require_predicate(op.regions[0].results)


def _check_for(op: Op) -> None:
    _check_carries(op)
    require(is_integer_scalar(op.operands[0].type), "needs an integer scalar as its count")
    _require_types(op.regions[0].args[:1], [Type("i64")], "indices")


def _check_parallel_do(op: Op) -> None:
    (body,) = op.regions
    require(len(op.attrs["split_by"]) == len(op.operands), "needs one split_by per operand")
    for outer, inner, what in (op.operands, body.args, "shard"), (op.results, body.results, "part"):
        require(len(outer) == len(inner), f"needs one {what} for each of {len(outer)} values")
        for whole, part in zip(_types(outer), _types(inner), strict=True):
            fits = whole.dtype == part.dtype and whole.rank in (part.rank, max(part.rank, 1))
            require(fits, f"has {part} as a {what} of {whole}")


def _check_request(op: Op) -> None:
    require(sum(op.attrs["groups"]) == len(op.operands), "has groups that miss its operands")
    request = GradientRequest.of(op)
    if request.seeds:
        _require_types(request.seeds, _types(request.targets), "seeds")
    wanted = [] if op.name == "minimize" else [value.type.tensor for value in request.wrt]
    _require_types(op.results, wanted, "results")


def _check_constant(op: Op) -> None:
    require(op.result.type.shape == op.attrs["value"].shape, "has a value of another shape")


_STRUCTURE: dict[str, Callable[[Op], None]] = {
    "if": _check_if,
    "while": _check_while,
    "for": _check_for,
    "parallel_do": _check_parallel_do,
    "constant": _check_constant,
    **dict.fromkeys(GRADIENT_OPS, _check_request),
}
_REGION_COUNTS = {"if": 2, "while": 2, "for": 1, "parallel_do": 1}
_ONLY_DIRECTLY_IN = {"all_sum": "parallel_do", "read": "program", "append_backward": "program"}


def verify(program: Program, signatures: Mapping[str, Signature] = SIGNATURES) -> None:
    """Raise `InvalidProgram` unless each value is defined once, before its uses, and well typed."""
    defined: set[Value] = set(program.externals)
    visible = set(defined)

    def define(values: Sequence[Value]) -> None:
        for value in values:
            require(value not in defined, "defines a value a second time")
            defined.add(value)
            visible.add(value)

    def check_block(block: Block, parent: str) -> None:
        define(block.args)
        for op in block.ops:
            try:
                check_op(op, parent)
            except Mismatch as fault:
                raise InvalidProgram(f"{op.name} {fault}\n{_around(program, op)}") from None
        require(visible.issuperset(block.results), "yields a value that is not visible there")
        visible.difference_update(block.defined())

    def check_op(op: Op, parent: str) -> None:
        require(op.name in signatures, "is not a known op")
        require(visible.issuperset(op.operands), "uses a value that is not visible there")
        require(len(op.regions) == _REGION_COUNTS.get(op.name, 0), "has a wrong number of regions")
        require(_ONLY_DIRECTLY_IN.get(op.name, parent) == parent, "may not stand in this block")
        signature = signatures[op.name]
        if op.name in _STRUCTURE:
            _STRUCTURE[op.name](op)
        elif signature.infer:
            inferred = signature.result_types(_types(op.operands), op.attrs)
            _require_types(op.results, inferred, "results")
        for region in op.regions:
            check_block(region, op.name)
        define(op.results)

    try:
        check_block(program.body, "program")
    except Mismatch as fault:
        raise InvalidProgram(f"the program {fault}") from None


def _around(program: Program, culprit: Op) -> str:
    lines = program_lines(program)
    at = next(number for number, (_, op) in enumerate(lines) if op is culprit)
    window = lines[max(at - _CONTEXT_LINES, 0) : at + _CONTEXT_LINES + 1]
    return "\n".join(f"{'>' if op is culprit else ' '} {text}" for text, op in window)
