"""The op table. The reference in the spec is generated from it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from gradspec.ir import attributes, control, inference, rows, transforms
from gradspec.ir.checks import require
from gradspec.ir.graph import Op, Value
from gradspec.ir.requests import GradientRequest, check_request
from gradspec.ir.signature import Attribute, Operand, Signature
from gradspec.ir.types import DTYPES, FLOATS, INTEGERS, NUMBERS

BOOL = ("bool",)

ANY = Operand("x")
NUMBER = Operand("x", NUMBERS)
FLOAT = Operand("x", FLOATS)
CUT = Operand("x", differentiable=False)
TENSORS = Operand("arrays", variadic=True)
ARRAY = Operand("a", kind="array")
POSITION = Operand("i", INTEGERS, shared=False, on_host=True)
SIZES = Operand("sizes", ("i64",), shared=False, variadic=True, on_host=True)
STATE = Operand("state", kind="state")
SCALE, BIAS = Operand("scale", FLOATS, optional=True), Operand("bias", FLOATS, optional=True)

AXES = Attribute("axis", attributes.axes, None)
KEEPDIMS = Attribute("keepdims", attributes.flag, False)
LAST_AXIS = Attribute("axis", attributes.axis, -1)
DESCENDING = Attribute("descending", attributes.flag, False)
SLICES = Attribute("slices", attributes.as_given)
VECTOR_AXIS = Attribute("axis", attributes.axis_unless_vector, None)
NEW_AXIS = Attribute("axis", attributes.new_axis, 0)
SHAPE = Attribute("shape", attributes.shape)
DYNAMIC_SHAPE = Attribute("shape", attributes.sized_at_run_time(attributes.shape))
DTYPE = Attribute("dtype", attributes.dtype)
EPS = Attribute("eps", attributes.number(), 1e-5)
TRAINING = Attribute("training", attributes.flag, True)
PADDING = Attribute("padding", attributes.pair(0), 0)
WINDOW = (Attribute("kernel", attributes.pair(1)), Attribute("stride", attributes.pair(1)), PADDING)

# Traits that several ops share.
BROADCASTING: dict[str, Any] = {
    "broadcasts": True,
    "elementwise": True,
    "allocates": True,
    "row_wise": rows.of_full_rank,
}
POINTWISE: dict[str, Any] = {"elementwise": True, "row_wise": rows.of_first}
ALONG_AXIS: dict[str, Any] = {"row_wise": rows.off_axis_0}
REQUEST: dict[str, Any] = {"requests_gradient": True, "check": check_request}


def index(name: str) -> Operand:
    return Operand(name, INTEGERS, shared=False)


def two(dtypes: tuple[str, ...]) -> tuple[Operand, Operand]:
    return Operand("x1", dtypes), Operand("x2", dtypes)


def op(
    name: str,
    infer: Callable[..., Any] | None,
    *parameters: Operand | Attribute,
    doc: str,
    **traits: Any,
) -> Signature:
    if infer in (inference.elementwise, inference.predicate, inference.where):
        traits.update(BROADCASTING)
    return Signature(
        name,
        doc,
        operands=tuple(p for p in parameters if isinstance(p, Operand)),
        attributes=tuple(p for p in parameters if isinstance(p, Attribute)),
        infer=infer,
        **traits,
    )


def alike(
    infer: Callable[..., Any],
    *parameters: Operand | Attribute,
    traits: Mapping[str, Any] = {},
    **docs: str,
) -> Iterator[Signature]:
    """Several ops with one signature, as `name="what it gives"`."""
    return (op(name, infer, *parameters, doc=doc, **traits) for name, doc in docs.items())


def first_operand(op: Op) -> Sequence[Value]:
    return op.operands[:1]


def _moved_statistics(op: Op) -> Sequence[Value]:
    return op.operands[1:3] if op.attrs["training"] else ()


def _parameters(op: Op) -> Sequence[Value]:
    return GradientRequest.of(op).wrt


def _check_constant(op: Op) -> None:
    require(op.result.type.shape == op.attrs["value"].shape, "has a value of another shape")


# fmt: off
GROUPS: dict[str, list[Signature]] = {
    "Elementwise": [
        *alike(inference.elementwise, *two(NUMBERS),
               add="`x1 + x2`.", subtract="`x1 - x2`.", multiply="`x1 * x2`.",
               floor_divide="`x1 // x2`, rounded down. Its gradient is zero.",
               remainder="`x1 % x2`, with the sign of `x2`.", pow="`x1 ** x2`.",
               maximum="The larger operand; NaN if either is.",
               minimum="The smaller operand; NaN if either is."),
        op("divide", inference.elementwise, *two(FLOATS), doc="`x1 / x2`."),
        *alike(inference.elementwise, NUMBER,
               negative="`-x`.", abs="The magnitude.", square="`x * x`."),
        *alike(inference.elementwise, replace(NUMBER, differentiable=False),
               sign="-1, 0 or 1.", floor="Rounds down.", ceil="Rounds up."),
        *alike(inference.elementwise, FLOAT,
               sqrt="The square root.", exp="The exponential.",
               expm1="`exp(x) - 1`, accurate near 0.", log="The natural logarithm.",
               log1p="`log(1 + x)`, accurate near 0.", sin="The sine.", cos="The cosine.",
               tanh="The hyperbolic tangent."),
        op("clip", inference.elementwise, NUMBER,
           Operand("min", NUMBERS, optional=True), Operand("max", NUMBERS, optional=True),
           doc="`minimum(maximum(x, min), max)`."),
        op("where", inference.where, Operand("condition", BOOL, shared=False), *two(DTYPES),
           doc="`x1` where the condition holds, `x2` elsewhere."),
        *alike(inference.predicate, *two(DTYPES), equal="`x1 == x2`.", not_equal="`x1 != x2`."),
        *alike(inference.predicate, *two(NUMBERS),
               less="`x1 < x2`.", less_equal="`x1 <= x2`.",
               greater="`x1 > x2`.", greater_equal="`x1 >= x2`."),
        *alike(inference.predicate, *two(BOOL),
               logical_and="`x1 & x2`.", logical_or="`x1 | x2`.", logical_xor="`x1 ^ x2`."),
        op("logical_not", inference.predicate, Operand("x", BOOL), doc="`~x`."),
        *alike(inference.predicate, FLOAT,
               isnan="True at NaN.", isfinite="False at NaN and at the infinities."),
    ],
    "Reductions": [
        *alike(inference.reduction, NUMBER, AXES, KEEPDIMS, traits=ALONG_AXIS,
               sum="The sum, in the operand's dtype; 0 of nothing.",
               prod="The product, in the operand's dtype; 1 of nothing.",
               max="The largest element.", min="The smallest element."),
        op("mean", inference.reduction, FLOAT, AXES, KEEPDIMS, **ALONG_AXIS,
           doc="The mean; NaN of nothing."),
        op("var", inference.reduction, FLOAT, AXES,
           Attribute("correction", attributes.number(), 0), KEEPDIMS, **ALONG_AXIS,
           doc="The sum of squared deviations, over the count less `correction`."),
        *alike(inference.arg_reduction, NUMBER,
               Attribute("axis", attributes.axis_or_flattened, None), KEEPDIMS, traits=ALONG_AXIS,
               argmax="The `i64` index of the first largest element; flattened if `axis` is None.",
               argmin="The `i64` index of the first smallest element."),
        *alike(inference.reduction, Operand("x", BOOL), AXES, KEEPDIMS, traits=ALONG_AXIS,
               any="Whether some element is true.", all="Whether no element is false."),
        op("cumulative_sum", inference.cumulative_sum, NUMBER, VECTOR_AXIS,
           Attribute("include_initial", attributes.flag, False), **ALONG_AXIS,
           doc="Running sums, after a leading 0 if `include_initial`."),
    ],
    "Shape": [
        op("reshape", inference.reshape, ANY, Attribute("shape", attributes.shape_with_wildcard),
           view=True, doc="The same elements in row-major order; one size may be -1."),
        op("dynamic_reshape", inference.dynamic_reshape, ANY, SIZES,
           Attribute("shape", attributes.sized_at_run_time(attributes.shape_with_wildcard)),
           view=True, doc="`reshape` with [run-time sizes](#run-time-sizes)."),
        op("permute_dims", inference.permute_dims, ANY, Attribute("axes", attributes.ordered_axes),
           doc="Axis `i` of the result is axis `axes[i]` of `x`."),
        op("expand_dims", inference.expand_dims, ANY, NEW_AXIS, view=True, **ALONG_AXIS,
           doc="Inserts an axis of size 1."),
        op("squeeze", inference.squeeze, ANY, Attribute("axis", attributes.ordered_axes),
           view=True, **ALONG_AXIS, doc="Removes axes of size 1."),
        op("broadcast_to", inference.broadcast_to, ANY, SHAPE, view=True,
           doc="Repeats `x` to fill `shape`."),
        op("dynamic_broadcast_to", inference.dynamic_broadcast_to, ANY, SIZES, DYNAMIC_SHAPE,
           view=True, doc="`broadcast_to` with [run-time sizes](#run-time-sizes)."),
        op("pad", inference.pad, ANY, Attribute("widths", attributes.widths),
           doc="Zeros before and after each axis, as `numpy.pad`. "
               "The IR has `(before, after)` for each axis."),
        op("concat", inference.concat, TENSORS, Attribute("axis", attributes.axis, 0),
           **ALONG_AXIS, doc="Joins tensors along an axis that they have."),
        op("stack", inference.stack, TENSORS, NEW_AXIS, **ALONG_AXIS,
           doc="Joins tensors along a new axis."),
        op("flip", inference.same, ANY, AXES, **ALONG_AXIS,
           doc="Reverses the order along the axes."),
        op("take", inference.take, ANY, index("indices"), VECTOR_AXIS,
           allocates=True, row_wise=rows.of_first_off_axis_0,
           doc="Replaces `axis` by the shape of `indices`. `x[i]` is this with a rank 0 index."),
        op("index_add", inference.index_add, NUMBER, index("indices"), Operand("values", NUMBERS),
           Attribute("axis", attributes.axis, 0), allocates=True,
           doc="`x` with each slice of `values` added at its index; repeated indices add up. "
               "`values` has the shape of `take(x, indices, axis)`."),
        op("take_along_axis", inference.take_along_axis, ANY, index("indices"), LAST_AXIS,
           **ALONG_AXIS,
           doc="Picks one element along `axis` per index; the other axes broadcast."),
        op("slice", inference.static_slice, ANY, SLICES,
           view=True, row_wise=rows.of_unsliced,
           doc="`x[1:3, ::2]`, as Python slices. The IR has `(start, stop, step)` for each axis."),
        op("index_update", inference.index_update, ANY, Operand("value"),
           replace(POSITION, name="indices", variadic=True), SLICES, allocates=True,
           doc="What `x` is after `x[1:3, i] = value`, to which `value` broadcasts. For each axis "
               "the IR has `(start, stop, step)`, or None for the next scalar of `indices`."),
        op("boolean_mask", inference.boolean_mask, ANY,
           Operand("mask", BOOL, shared=False, on_host=True), allocates=True,
           doc="`x[mask]`: the rows at which a `bool` vector holds. Their number is dynamic."),
        op("sort", inference.same, NUMBER, LAST_AXIS, DESCENDING,
           doc="The elements in order along `axis`. Equal ones keep their order, always."),
        op("argsort", inference.argsort, NUMBER, LAST_AXIS, DESCENDING,
           doc="The `i64` positions from which `sort` takes its elements."),
    ],
    "Creation": [
        op("constant", None, constant=True, check=_check_constant,
           doc="A literal; the `value` attribute holds its array."),
        op("full", inference.full, Operand("fill_value"), SHAPE,
           doc="Written `full(shape, fill_value)`: a rank 0 value, repeated."),
        op("dynamic_full", inference.dynamic_full, Operand("fill_value"), SIZES, DYNAMIC_SHAPE,
           doc="`full` with [run-time sizes](#run-time-sizes)."),
        *alike(inference.same, CUT, traits={"row_wise": rows.of_first},
               zeros_like="Zeros of the same type.", ones_like="Ones of the same type."),
        op("arange", inference.arange,
           *(Operand(name, NUMBERS, differentiable=False, on_host=True)
             for name in ("start", "stop", "step")),
           doc="As Python's `range`, whose short forms it has too; of static size for literals."),
        op("astype", inference.astype, ANY, DTYPE, **POINTWISE,
           doc="Converts; towards zero for integers, and `x != 0` for `bool`."),
        op("identity", inference.same, ANY, **POINTWISE, doc="A new value equal to `x`."),
        op("dim", inference.size, CUT, Attribute("axis", attributes.axis), measures=True,
           doc="The size of an axis, as `i64`."),
    ],
    "Ragged": [
        op("sequence_sum", inference.sequence_sum, NUMBER, index("lengths"),
           doc="The sum of each sequence's rows. The source leaves out `lengths`."),
        op("target_assign", inference.target_assign, Operand("rows"), index("lengths"),
           index("match"), Operand("mismatch"), Attribute("weight_dtype", attributes.dtype),
           doc="Row `match[n, p]` of sequence `n` and weight 1, or `mismatch` (0) and weight 0 "
               "where the index is negative. The source leaves out `lengths` and `weight_dtype`, "
               "which is that of float rows and otherwise `float`. No gradient rule."),
    ],
    "Network": [
        op("matmul", inference.matmul, *two(NUMBERS), allocates=True, row_wise=rows.of_matrix,
           doc="`x1 @ x2`, as in NumPy."),
        *alike(inference.elementwise, FLOAT, relu="`maximum(x, 0)`.",
               sigmoid="`1 / (1 + exp(-x))`.", gelu="`x` times the normal distribution's CDF."),
        *alike(inference.same, FLOAT, LAST_AXIS, traits=ALONG_AXIS,
               softmax="`exp(x)` over its sum along `axis`.",
               log_softmax="The logarithm of `softmax`, without overflow."),
        op("layer_norm", inference.layer_norm, FLOAT, SCALE, BIAS, EPS,
           allocates=True, row_wise=rows.of_matrix,
           doc="Normalises the last axis, with the biased variance."),
        op("batch_norm", inference.batch_norm, FLOAT,
           *(Operand(name, FLOATS, kind="state", differentiable=False) for name in ("mean", "var")),
           SCALE, BIAS, TRAINING, Attribute("momentum", attributes.number(0, 1), 0.9), EPS,
           Attribute("unbiased", attributes.flag, False),
           Attribute("skip_single", attributes.flag, False),
           reads_state=True, writes=_moved_statistics, row_wise=rows.of_matrix,
           doc="Normalises all axes but 1: in training by the batch's statistics, which then move "
               "`mean` and `var`; otherwise by those two."),
        op("conv2d", inference.conv2d, FLOAT, Operand("w", FLOATS),
           Attribute("stride", attributes.pair(1), 1), PADDING,
           Attribute("dilation", attributes.pair(1), 1), Attribute("groups", attributes.count, 1),
           allocates=True, doc="Cross-correlation of NCHW `x` with OIHW `w`, padded with zeros."),
        *alike(inference.pool2d, FLOAT, *WINDOW,
               max_pool2d="Each NCHW window's maximum. `stride` defaults to `kernel`, and "
               "`padding` is less than `kernel`.",
               avg_pool2d="Each NCHW window's mean, in which padding counts as zeros. "
                          "`stride` defaults to `kernel`."),
        op("embedding", inference.embedding, Operand("table", FLOATS), index("ids"),
           Attribute("sparse", attributes.flag, False), allocates=True, row_wise=rows.of_indices,
           doc="Rows of a matrix. `sparse` asks for a row-sparse gradient of the same value."),
        op("one_hot", inference.one_hot, index("indices"), Attribute("depth", attributes.count),
           DTYPE, row_wise=rows.of_first,
           doc="Adds a last axis that is 1 at the index. `dtype` defaults to `float`."),
        op("cross_entropy", inference.cross_entropy, Operand("logits", FLOATS), index("labels"),
           row_wise=rows.of_matrix,
           doc="`-log_softmax(logits)` at each label, along the last axis; not reduced."),
        op("smooth_l1", inference.elementwise, FLOAT, Operand("y", FLOATS),
           Attribute("beta", attributes.number(), 1),
           doc="With `d = abs(x - y)`: `d * d / (2 * beta)` below `beta`, else `d - beta / 2`."),
        op("dropout", inference.same, FLOAT, Attribute("rate", attributes.number(0, 1), 0.5),
           TRAINING, row_wise=rows.of_first,
           doc="In training, zeroes elements with probability `rate` and divides the "
               "rest by `1 - rate`; otherwise `x`."),
    ],
    "Gradient control": [
        op("stop_gradient", inference.same, CUT, **POINTWISE, view=True,
           doc="`x`, with no path for gradients."),
        op("opaque", inference.same, ANY, **POINTWISE,
           doc="`x`, with a path but no gradient rule."),
    ],
    "Arrays": [
        op("array", inference.array, Attribute("element", attributes.tensor_type),
           doc="An empty array of tensors of one type."),
        op("array_write", inference.array_write, ARRAY, POSITION, Operand("v"),
           doc="A new array with `v` at `i`; `i` equal to the length appends."),
        op("array_read", inference.array_read, ARRAY, POSITION, doc="Element `i`."),
        op("array_length", inference.size, replace(ARRAY, differentiable=False), measures=True,
           doc="The number of elements, as `i64`."),
        op("array_stack", inference.array_stack, ARRAY,
           doc="The elements along a new first axis. Of no elements, dynamic sizes are 0."),
    ],
    "State": [
        op("declare", None, replace(STATE, differentiable=False),
           doc="Marks where the source declared a state; does nothing."),
        op("read_state", inference.read_state, STATE, reads_state=True,
           doc="The state's current value: each evaluation of its name."),
        op("assign", inference.assign, replace(STATE, differentiable=False),
           Operand("value", differentiable=False), writes=first_operand,
           doc="Writes the state, and gives the new value, stopped."),
        op("read", None, reads_data=True, only_in="program",
           doc="The next batch of the reader that the `reader` attribute names, stopped."),
    ],
    "Regions": [
        op("if", None, control=control.If(), doc="Runs one of two regions."),
        op("while", None, control=control.While(),
           doc="Runs its body for as long as its condition region gives true."),
        op("for", None, control=control.For(),
           doc="Runs its body a number of times; not at all if that is negative."),
        op("parallel_do", None, control=control.ParallelDo(),
           doc="Runs its body on `places` shards. `split_by[k]` is None, or for ragged operand `k` "
               "the position of the operand that holds its lengths."),
        op("all_sum", inference.same, NUMBER, only_in="parallel_do",
           doc="The sum of `x` over all places."),
        op("call", None, control=transforms.Once(),
           doc="Runs its body on its operands. The `function` attribute names that body."),
        op("recompute", None, control=transforms.Once(),
           doc="Runs its body, and asks that a backward run it again rather than save its values."),
        op("custom_gradient", None, control=transforms.CustomGradient(),
           doc="Runs its body on its operands, and its rule as their backward."),
        op("vmap", None, control=transforms.Vmap(),
           doc="Runs its body on each row of its operands, and stacks the results."),
    ],
    "Gradients": [
        op("grad", None, **REQUEST, doc="The gradients of some values with respect to others."),
        op("jvp", None, requests_gradient=True, forward_mode=True,
           check=partial(check_request, forward_mode=True),
           doc="The derivatives of some values along the tangents of others."),
        op("append_backward", None, **REQUEST, only_in="program",
           doc="The gradients of a loss with respect to every leaf."),
        op("minimize", None, **REQUEST, writes=_parameters,
           doc="One optimizer step on the parameters. The `optimizer` attribute is `sgd`, "
               "`momentum` (with `mu`) or `adam` (with `beta1`, `beta2` and `eps`)."),
    ],
}
# fmt: on

SIGNATURES: dict[str, Signature] = {
    signature.name: signature for signatures in GROUPS.values() for signature in signatures
}
