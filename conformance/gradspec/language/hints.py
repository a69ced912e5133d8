"""What to write in place of a spelling from NumPy, torch, JAX or Python.

Each function gives the end of a load error's message, which is empty if it has no advice.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable

from gradspec.errors import suggestion


def _by_name(advice: dict[str, str]) -> dict[str, str]:
    return {name: text for names, text in advice.items() for name in names.split()}


_OPS = _by_name(
    {
        # The same op by another name.
        "transpose permute swapaxes moveaxis movedim t": "permute_dims(x, axes), x.T or x.mT",
        "matrix_transpose": "x.mT",
        "cumsum": "cumulative_sum(x, axis)",
        "cat concatenate hstack vstack append": "concat([a, b], axis)",
        "unsqueeze": "expand_dims(x, axis)",
        "view": "reshape(x, shape)",
        "flatten ravel": "reshape(x, [-1])",
        "expand expand_as": "broadcast_to(x, shape)",
        "index_select": "take(x, indices, axis)",
        "gather take_along_dim": "take(x, indices, axis) or take_along_axis(x, indices, axis)",
        "scatter_add segment_sum": "index_add(x, indices, values)",
        "scatter index_put index_update": "y[i] = v",
        "masked_select boolean_mask compress": "x[mask]",
        "masked_fill select": "where(condition, x1, x2)",
        "slice narrow split chunk unbind": "a slice, as in x[1:3]",
        "clamp clip_by_value": "clip(x, min, max)",
        "dot mm bmm mv inner": "a @ b",
        "mul": "a * b",
        "sub": "a - b",
        "div true_divide": "a / b",
        "mod fmod": "a % b",
        "neg": "-x",
        "power": "a ** b",
        "amax reduce_max": "max(x, axis)",
        "amin reduce_min": "min(x, axis)",
        "reduce_sum": "sum(x, axis)",
        "reduce_mean average": "mean(x, axis)",
        "sorted": "sort(x)",
        "reversed reverse": "flip(x, axis)",
        "clone copy contiguous": "identity(x)",
        "detach no_grad": "stop_gradient(x)",
        "cast to type": "astype(x, dtype)",
        "int long": "astype(x, i64)",
        "double": "astype(x, f64)",
        "len": "x.shape[0], or array_length(a) for an array",
        "size shape": "x.shape[axis]",
        "tensor asarray as_tensor constant": "a literal, as in x = [1.0, 2.0]",
        "empty": "zeros(shape)",
        "full_like": "full(x.shape, value)",
        "rand randn random": "an input that the step feeds, or a state with init=normal(SEED)",
        "placeholder input": "x = data(float[2])",
        # Transforms and statements.
        "backward": "append_backward(loss)",
        "vjp gradients value_and_grad": "grad(y, x, seeds)",
        "checkpoint remat": "'with recompute():'",
        "jit": "@function",
        "custom_vjp": "@custom_gradient(rule)",
        "cond": "an if statement",
        "while_loop": "a while loop",
        "scan fori_loop enumerate zip": "'for i in range(n):'",
        "psum all_reduce": "all_sum(x)",
        "print item numpy": "its name under a step's fetch",
        # What takes a few ops.
        "outer": "a[:, None] * b",
        "std": "sqrt(var(x, axis))",
        "norm": "sqrt(sum(square(x)))",
        "rsqrt": "1 / sqrt(x)",
        "reciprocal": "1 / x",
        "tan": "sin(x) / cos(x)",
        "sinh": "(exp(x) - exp(-x)) / 2",
        "cosh": "(exp(x) + exp(-x)) / 2",
        "exp2": "2 ** x",
        "log2": "log(x) / log(2.0)",
        "log10": "log(x) / log(10.0)",
        "logsumexp": "log(sum(exp(x), axis))",
        "softplus": "log1p(exp(x))",
        "silu swish": "x * sigmoid(x)",
        "leaky_relu": "where(x > 0, x, slope * x)",
        "relu6": "clip(x, 0, 6)",
        "isinf": "abs(x) == inf",
        "eye": "one_hot(arange(n), n)",
        "linear": "x @ w + b",
        "mse_loss": "mean(square(x - y))",
    }
)

_ABSENT = {
    *("atan", "atanh", "asin", "acos", "cumprod", "cummax", "elu", "selu", "sinc", "round"),
    *("conv1d", "conv3d", "max_pool1d", "avg_pool1d", "group_norm", "nanmax", "nansum", "argwhere"),
}
"""Well-known ops that the language lacks, and whose names are near that of an unrelated one."""

_NAMES = _by_name(
    {
        "int int64 long": "i64",
        "int32": "i32",
        "float16 half": "f16",
        "bfloat16": "bf16",
        "float32": "f32",
        "float64 double": "f64",
        "true": "True",
        "false": "False",
        "newaxis": "None",
        "pi": "its digits, 3.141592653589793",
    }
)

_ATTRIBUTES = _by_name(
    {
        "dtype": "the dtype's name, such as float",
        "size": "x.shape[axis]",
        "data": "stop_gradient(x)",
        "at": "y[i] = v",
        "inf": "inf",
        "nan": "nan",
    }
)

_ARGUMENTS = {
    **dict.fromkeys(("dim", "dims", "axes", "axis", "perm"), ("axis", "axes")),
    **dict.fromkeys(("keepdim", "keep_dims"), ("keepdims",)),
    **dict.fromkeys(("size", "newshape"), ("shape",)),
    **dict.fromkeys(("grad_outputs", "grad_ys", "cotangents", "seed"), ("seeds",)),
    **dict.fromkeys(("input", "inputs", "a"), ("x", "x1")),
    **dict.fromkeys(("p", "ratio"), ("rate",)),
    **dict.fromkeys(("ddof", "unbiased"), ("correction",)),
    "outputs": ("y",),
    "other": ("x2",),
    "tensors": ("arrays",),
    "index": ("indices",),
    "a_min": ("min",),
    "a_max": ("max",),
    "pad_width": ("widths",),
    "kernel_size": ("kernel",),
    "num_classes": ("depth",),
    "weight": ("w", "scale"),
    "epsilon": ("eps",),
    "learning_rate": ("lr",),
    "momentum": ("mu",),
    "reverse": ("descending",),
    "train": ("training",),
}
"""Another library's keyword -> ours, whichever of them the op has."""


def for_op(name: str, known: Iterable[str]) -> str:
    if name in _OPS:
        return f"; write {_OPS[name]}"
    if name in _NAMES:
        return f"; write astype(x, {_NAMES[name]})"
    return "" if name in _ABSENT else suggestion(name, known)


def for_method(name: str, known: Collection[str]) -> str:
    """For `x.sum()` or `np.sum(x)`."""
    return f"; write {name}(...)" if name in known else for_op(name, known)


def for_name(name: str, known: Iterable[str]) -> str:
    return f"; write {_NAMES[name]}" if name in _NAMES else suggestion(name, known)


def for_attribute(name: str) -> str:
    advice = _ATTRIBUTES.get(name) or _NAMES.get(name)
    return f"; write {advice}" if advice else "; a value has only .shape, .T, .mT and .grad"


def for_argument(name: str, parameters: Collection[str]) -> str:
    ours = [parameter for parameter in _ARGUMENTS.get(name, ()) if parameter in parameters]
    if ours:
        return f"; did you mean '{ours[0]}'?"
    return suggestion(name, parameters) or f"; it takes {', '.join(parameters) or 'none'}"
