"""Recognises the programs whose results the spec leaves to the engine."""

from __future__ import annotations

import ast
from dataclasses import replace

from gradspec.analysis.paths import gradient_edges, interior_values, reachable, requests_in
from gradspec.ir.graph import Op, Value
from gradspec.ir.program import Program
from gradspec.ir.requests import GradientRequest
from gradspec_tools.fuzz.sample import Sample

KINKED = {"relu", "abs", "maximum", "minimum", "clip", "floor", "ceil", "sign", "smooth_l1"}
TIED = {"max", "min"}
METER = """
load = variable(f64, init=0)
def metered(value):
    assign(load, load + sum(abs(astype(value, f64))))
    return identity(value)
"""


def is_left_open(program: Program) -> bool:
    """Whether a result depends on which forward values an engine's gradient rules use.

    It does where a gradient's own gradient is taken, or cut, between the first one's `x` and `y`;
    and it decides whether the second one needs the rule that `opaque` lacks.
    """
    interiors: dict[Op, set[Value]] = {}
    for op, scope in requests_in(program):
        request, edges = GradientRequest.of(op), list(gradient_edges(scope, program.signatures))
        upstream = reachable(request.targets, ((b, a) for a, b in edges), lambda value: True)
        for earlier, interior in interiors.items():
            if not upstream.isdisjoint(earlier.results) and (
                "opaque" in program.features or interior & {*request.wrt, *request.no_grad}
            ):
                return True
        interiors[op] = interior_values(scope, request, program.signatures)
    return False


def nudged(sample: Sample, by: float) -> Sample:
    """The sample in f64, with every input, threshold and kink moved a little.

    Moving the inputs alone would miss a kink that is met exactly, as in `abs(relu(x))`.
    """
    tree = _Nudge(by).visit(ast.parse(sample.source))
    steps = tuple(
        replace(
            step, feed={k: x * (1 + by) if x.dtype == float else x for k, x in step.feed.items()}
        )
        for step in sample.steps
    )
    return Sample(ast.unparse(tree), "f64", steps)


def metered(sample: Sample) -> Sample:
    """The sample in f64, checking one state: the sum of all that can grow or be undefined.

    An overflow that reaches no result may still meet a zero in a gradient, which is left open.
    """
    tree = _Meter().visit(ast.parse(sample.source))
    steps = tuple(replace(step, fetch=(), state=("load",)) for step in sample.steps)
    return Sample(METER + ast.unparse(tree), "f64", steps)


class _Meter(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        match self.generic_visit(node):
            case (
                ast.BinOp(op=ast.Mult() | ast.Div() | ast.Pow() | ast.MatMult())
                | ast.Call(ast.Name("exp" | "log" | "sqrt" | "square" | "var" | "prod"))
            ) as risky:
                return ast.Call(ast.Name("metered"), [risky], [])
        return node


class _Nudge(ast.NodeTransformer):
    def __init__(self, by: float) -> None:
        self.by = by

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        threshold = node.comparators[0]
        if any(isinstance(getattr(part, "value", None), float) for part in ast.walk(threshold)):
            node.comparators = [self._expression(f"{ast.unparse(threshold)} + {self.by}")]
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = ast.unparse(node.func)
        if name in KINKED | TIED:
            operand = ast.unparse(node.args[0])
            tilt = f" * cumulative_sum(ones_like({operand}), axis=0)" if name in TIED else ""
            node.args[0] = self._expression(f"({operand}) + {self.by}{tilt}")
        return node

    @staticmethod
    def _expression(text: str) -> ast.expr:
        return ast.parse(text, mode="eval").body
