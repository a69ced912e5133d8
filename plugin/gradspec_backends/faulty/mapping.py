"""Faults in forward mode, `vmap` and indexing."""

from __future__ import annotations

from dataclasses import replace

from torch import Tensor

from gradspec import GradientRequest, Op
from gradspec.ir.graph import fresh
from gradspec_backends.faulty.autodiff import carries_that_start_inactive, cutting
from gradspec_backends.faulty.fault import (
    Function,
    Injection,
    around,
    around_kernel,
    faults_of,
    kernel,
    miscompiling,
    misreading,
    rule,
)
from gradspec_backends.faulty.regions import as_select
from gradspec_reference.autodiff.expansions import expand
from gradspec_reference.autodiff.requests import Differentiator, Preceding
from gradspec_reference.autodiff.rules import same
from gradspec_reference.emitter import Emitter, Sym, emit
from gradspec_reference.engine import Engine

fault = faults_of("forward mode, vmap and indexing")


def _in_forward_mode(injection: Injection) -> Injection:
    """A fault of autodiff that only `jvp` has."""

    def inject(engine: Engine) -> Engine:
        faulty = injection(engine).autodiff

        def jvp(
            right: Function, differentiator: Differentiator, op: Op, preceding: Preceding
        ) -> object:
            sound, differentiator.autodiff = differentiator.autodiff, faulty
            ops = right(differentiator, op, preceding)
            differentiator.autodiff = sound
            return ops

        return around("requests", ["jvp"], jvp)(engine)

    return inject


def _stopping_results(out: Emitter, op: Op) -> None:
    tangents = out.insert(replace(op, results=fresh(op.results)))
    for tangent, result in zip(tangents, op.results, strict=True):
        out.append("stop_gradient", [tangent], [result])


def _selecting(out: Emitter, op: Op) -> Op:
    def select(inner_out: Emitter, branch: Op) -> None:
        if kept := as_select(inner_out, branch):
            inner_out.insert(kept)

    return replace(op, regions=(expand(op.regions[0], {"if": select}),))


def _longest_count(out: Emitter, op: Op) -> Op:
    (body,) = op.regions
    wholes = dict(zip(body.args, op.operands, strict=True))

    def longest(loop: Op) -> Op:
        if loop.name != "for" or loop.operands[0] not in wholes:
            return loop
        count = out.emit("max", wholes[loop.operands[0]], axis=(0,), keepdims=False)
        return replace(loop, operands=(count, *loop.operands[1:]))

    return replace(op, regions=(replace(body, ops=tuple(map(longest, body.ops))),))


def _summing_inner_gradients(out: Emitter, op: Op) -> None:
    (body,) = op.regions
    own = set(body.defined())
    of_whole_values = {
        gradient
        for inner in body.ops
        if inner.name == "grad"
        for value, gradient in zip(GradientRequest.of(inner).wrt, inner.results, strict=True)
        if value not in own
    }
    stacked = out.insert(replace(op, results=fresh(op.results)))
    for yielded, rows, result in zip(body.results, stacked, op.results, strict=True):
        if yielded in of_whole_values:
            total = out.emit("sum", rows, axis=(0,), keepdims=True)
            out.append("broadcast_like", [total, rows], [result])
        else:
            out.append("identity", [rows], [result])


def _updating_in_place(right: Function, op: Op, x: Tensor, *rest: Tensor) -> Tensor:
    updated: Tensor = right(x, *rest)
    return x.copy_(updated) if x.is_contiguous() else updated


def _to_first_rows(g: Sym, out: Sym, x: Sym, mask: Sym) -> Sym:
    first_rows = emit("arange", 0, emit("dim", g, axis=0), 1)
    return emit("take_grad", g, first_rows, x.like, axis=0)


def _sorting_seed(g: Sym, out: Sym, x: Sym, axis: int, descending: bool) -> Sym:
    order = emit("argsort", x, axis=axis, descending=descending)
    return emit("take_along_axis", g, order, axis=axis)


def _reversing_ascent(x: Tensor, axis: int, descending: bool) -> Tensor:
    order = x.argsort(dim=axis, stable=True)
    return order.flip(axis) if descending else order


FAULTS = [
    fault(
        "tangents_ignored",
        "Every tangent is ones.",
        "jvp.value",
        misreading(lambda request, differentiator: request._replace(seeds=()), ["jvp"]),
    ),
    fault(
        "constant_carry_gains_no_tangent",
        "A carry that starts without a tangent has none on any trip.",
        "jvp.paths",
        _in_forward_mode(cutting(carries_that_start_inactive)),
    ),
    fault(
        "tangents_are_constants",
        "The result of a `jvp` is a constant to higher orders.",
        "jvp.higher-order",
        miscompiling(["jvp"], _stopping_results),
    ),
    fault(
        "vmap_branch_becomes_select",
        "Every row computes both branches and selects, so a NaN reaches the gradient.",
        "vmap.untaken",
        miscompiling(["vmap"], _selecting),
    ),
    fault(
        "rows_make_the_most_trips",
        "Every row makes as many trips as the row with the largest count.",
        "vmap.control",
        miscompiling(["vmap"], _longest_count),
    ),
    fault(
        "inner_gradient_summed_over_rows",
        "A `grad` inside `vmap` gives every row the sum over the rows, for a value seen whole.",
        "vmap.grad-inside",
        miscompiling(["vmap"], _summing_inner_gradients),
    ),
    fault(
        "update_in_place",
        "An indexed update changes the old tensor, under all its names.",
        "index.update",
        around_kernel(["index_update"], _updating_in_place),
    ),
    fault(
        "overwritten_elements_keep_gradient",
        "The old tensor of an indexed update gets the whole seed.",
        "index.update-gradient",
        rule("index_update", same),
    ),
    fault(
        "mask_gradient_fills_first_rows",
        "The seeds of the rows that a mask selects go back to the first rows.",
        "index.mask",
        rule("boolean_mask", _to_first_rows),
    ),
    fault(
        "sort_order_not_inverted",
        "The gradient of `sort` applies the order again, not its inverse.",
        "sort.order",
        rule("sort", _sorting_seed),
    ),
    fault(
        "descending_sort_is_reversed",
        "A descending `argsort` reverses an ascending one, and so the order of equal elements.",
        "sort.order",
        kernel("argsort", _reversing_ascent),
    ),
]
