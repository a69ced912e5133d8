"""Faults in single gradient rules and kernels."""

from __future__ import annotations

from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from gradspec import Op
from gradspec_backends.faulty.fault import Function, around, around_kernel, faults_of, kernel, rule
from gradspec_reference.autodiff.rules import masked
from gradspec_reference.emitter import Emitter, Sym, emit
from gradspec_reference.runtime.containers import Rows

wrong_rule, wrong_kernel = faults_of("rules"), faults_of("kernels")


def _all_ties_in_full(g: Sym, out: Sym, x: Sym, axis: tuple[int, ...], keepdims: bool) -> Sym:
    largest = emit("max", x, axis=axis, keepdims=True)
    return masked(emit("reshape_like", g, largest), emit("equal", x, largest))


def _dividing(g: Sym, out: Sym, x: Sym, axis: tuple[int, ...], keepdims: bool) -> Sym:
    product = emit("prod", x, axis=axis, keepdims=True)
    return emit("reshape_like", g, product) * product / x


def _new_mask(g: Sym, out: Sym, x: Sym, mask: Sym, rate: float) -> Sym:
    return emit("dropout_with_mask", g, emit("dropout_mask", g, rate=rate), rate=rate)


def _flipping_filters(g: Sym, out: Sym, x: Sym, w: Sym, **window: Any) -> Sym:
    return emit("conv2d_grad_input", g, emit("flip", w, axis=(2, 3)), x.like, **window)


def _rows_assigned(rows: Rows | None, like: Tensor) -> Tensor:
    dense = like.new_zeros(like.shape)
    return dense.index_copy_(0, *rows.joined()) if rows else dense


def _static_broadcast_only(right: Function, op: Op, g: Tensor, like: Tensor) -> Any:
    declared = op.operands[1].type.shape
    assumed = [g.shape[k - len(declared)] if n is None else n for k, n in enumerate(declared)]
    return g.sum_to_size(assumed)


def _naive_softmax(x: Tensor, axis: int) -> Tensor:
    return x.exp() / x.exp().sum(axis, keepdim=True)


def _through_f32(right: Function, op: Op) -> Any:
    value = right()
    return value.float().double() if value.dtype == torch.float64 else value


def _always_unbiased(right: Function, out: Emitter, op: Op) -> None:
    right(out, Op(op.name, op.operands, op.results, {**op.attrs, "unbiased": True}))


def _adam_without_correction(right: Function, g: Sym, new_slot: Function, **settings: float) -> Any:
    def late_slot(role: str, *rest: Any) -> Any:
        slot = new_slot(role, *rest)
        if role == "step":
            emit("assign", slot, 1e6)
        return slot

    return right(g, late_slot, **settings)


FAULTS = [
    wrong_rule(
        "ties_each_get_the_seed",
        "Every element that ties for a `max` gets the whole gradient.",
        "op.tie",
        rule("max", _all_ties_in_full),
    ),
    wrong_rule(
        "prod_divides",
        "The gradient of `prod` divides by the element, and fails at a zero.",
        "op.gradient",
        rule("prod", _dividing),
    ),
    wrong_rule(
        "softmax_diagonal_only",
        "The gradient of `softmax` has only the diagonal of its Jacobian.",
        "op.gradient",
        rule("softmax", lambda g, out, x, axis: g * out * (1 - out)),
    ),
    wrong_rule(
        "permutation_not_inverted",
        "The gradient of `permute_dims` applies the permutation again, not its inverse.",
        "op.gradient",
        rule("permute_dims", lambda g, out, x, axes: emit("permute_dims", g, axes=axes)),
    ),
    wrong_rule(
        "conv2d_filters_flipped",
        "The input gradient of `conv2d` flips the filters once too often.",
        "op.gradient",
        rule("conv2d", _flipping_filters),
    ),
    wrong_rule(
        "tanh_differentiable_once",
        "The gradient of `tanh` treats its saved result as a constant.",
        "op.higher-order",
        rule("tanh", lambda g, out, x: g * emit("stop_gradient", 1 - out * out)),
    ),
    wrong_rule(
        "dropout_draws_again",
        "The backward of `dropout` draws a mask of its own.",
        "dropout.mask",
        rule("dropout_with_mask", _new_mask),
    ),
    wrong_rule(
        "dynamic_one_not_summed",
        "A dynamic dimension is assumed not to broadcast, so its gradient is not summed back.",
        "op.dynamic-shape",
        around_kernel(["sum_like"], _static_broadcast_only),
    ),
    wrong_rule(
        "repeated_rows_overwrite",
        "Repeated rows of a sparse gradient overwrite each other.",
        "sparse.gradient",
        kernel("to_dense", _rows_assigned),
    ),
    wrong_rule(
        "adam_without_bias_correction",
        "`adam` does not correct its moments for their start at zero.",
        "optimizer.update",
        around("optimizers", ["adam"], _adam_without_correction),
    ),
    wrong_kernel(
        "floor_divide_truncates",
        "`//` rounds towards zero.",
        "op.integer",
        kernel("floor_divide", partial(torch.div, rounding_mode="trunc")),
    ),
    wrong_kernel(
        "softmax_overflows",
        "`softmax` does not subtract the maximum first.",
        "op.non-finite",
        kernel("softmax", _naive_softmax),
    ),
    wrong_kernel(
        "maximum_drops_nan",
        "`maximum` gives the other operand in place of a NaN.",
        "op.non-finite",
        kernel("maximum", torch.fmax),
    ),
    wrong_kernel(
        "gelu_approximated",
        "`gelu` is the tanh approximation.",
        "op.value",
        kernel("gelu", partial(functional.gelu, approximate="tanh")),
    ),
    wrong_kernel(
        "literals_pass_through_f32",
        "An `f64` literal is rounded to `f32` on its way in.",
        "op.literal",
        around_kernel(["constant"], _through_f32),
    ),
    wrong_kernel(
        "stored_variance_unbiased",
        "`batch_norm` always stores the unbiased variance.",
        "batch-norm.statistics",
        around("expansions", ["batch_norm"], _always_unbiased),
    ),
    wrong_kernel(
        "empty_array_loses_shape",
        "An empty array stacks to shape `[0]`.",
        "array.stack",
        around_kernel(
            ["array_stack"], lambda right, op, a: right(a) if a.count else right(a).ravel()
        ),
    ),
]
