"""The expressions of `source_evaluator`: names, operators, ops and calls of helpers."""

import ast
import operator
from collections import ChainMap
from dataclasses import dataclass, replace

import ml_dtypes
import numpy as np

from source_ops import OPS, RAGGED_OPS, affine

UNKNOWN = object()

OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.MatMult: np.matmul,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: np.logical_not,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
ATTRIBUTES = {
    "T": np.transpose,
    "mT": lambda x: np.swapaxes(x, -1, -2),
    "shape": lambda x: list(np.shape(x)),
}
DTYPES = {
    "float": np.float64,
    "f64": np.float64,
    "f32": np.float32,
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "i32": np.int32,
    "i64": np.int64,
    "bool": np.bool_,
}


class Exhausted(Exception):
    """A reader has no batch left."""


class Waiting(Exception):
    """A place has come to an all_sum whose total is not known yet; its argument is its term."""


@dataclass(frozen=True)
class Type:
    dtype: np.dtype
    shape: tuple = ()

    def __getitem__(self, sizes):
        return replace(self, shape=sizes)


@dataclass(frozen=True)
class Declared:
    """A state or a reader: its name, after the calls and unrolled trips that lead to it."""

    path: tuple
    kind: str
    type: Type
    content: object


@dataclass(frozen=True)
class Helper:
    node: ast.FunctionDef
    scope: ChainMap
    defaults: list


def is_unknown(term):
    return any(map(is_unknown, term)) if isinstance(term, list) else term is UNKNOWN


def bound(term):
    """What a name holds after it is given `term`: a literal becomes a tensor."""
    return np.array(term) if type(term) in (bool, int, float, list) else term


def filled(written, type):
    if callable(written):
        return written(type.shape).astype(type.dtype)
    array = np.array(written, type.dtype)
    if isinstance(written, list) and not array.size:
        return array.reshape(array.shape + tuple(n or 0 for n in type.shape[array.ndim :]))
    return array if isinstance(written, list) else np.full(type.shape, array)


class Expressions:
    """Works on the `scope`, `path`, `written`, `lengths` and `totals` that a step sets up."""

    def load(self, state):
        return self.written.get(state.path, state.content)

    def ragged(self, rows, lengths):
        self.lengths[id(rows)] = (rows, lengths)
        return rows

    def lengths_of(self, rows):
        return self.lengths[id(rows)][1]

    def apply(self, function, args, keywords):
        terms = [*args, *keywords.values()]
        if is_unknown(terms):
            return UNKNOWN
        if "dtype" in keywords:
            keywords = {**keywords, "dtype": keywords["dtype"].dtype}
        if function is not OPS["array"]:
            args = [arg.dtype if isinstance(arg, Type) else arg for arg in args]
        result = function(*args, **keywords)
        for term in terms:
            for x in term if isinstance(term, list) else [term]:
                if id(x) in self.lengths and getattr(result, "shape", ())[:1] == x.shape[:1]:
                    return self.ragged(result, self.lengths_of(x))
        return result

    def operate(self, op, *nodes):
        operands = [self.evaluate(node) for node in nodes]
        if is_unknown(operands):
            return UNKNOWN
        # A list takes the dtype of the tensor beside it, as NumPy has a number do.
        dtype = next((x.dtype for x in operands if hasattr(x, "dtype")), None)
        operands = [np.array(x, dtype) if isinstance(x, list) else x for x in operands]
        return self.apply(OPERATORS[type(op)], operands, {})

    def evaluate(self, node):
        match node:
            case None:
                return None
            case ast.Constant(value):
                return value
            case ast.Name(name):
                term = self.scope[name]
                is_state = isinstance(term, Declared) and term.kind != "reader"
                return self.load(term) if is_state else term
            case ast.List(items) | ast.Tuple(items):
                return [self.evaluate(item) for item in items]
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                return self.operate(op, left, right)
            case ast.UnaryOp(op, operand):
                return self.operate(op, operand)
            case ast.Slice(lower, upper, step):
                return slice(*map(self.evaluate, (lower, upper, step)))
            case ast.Subscript(target, index):
                x, indices = self.evaluate(target), self.indices(index)
                if isinstance(x, Type):
                    return x[tuple(indices)]
                return self.apply(subscript, [x, *indices], {})
            case ast.Attribute(_, "grad"):
                return UNKNOWN
            case ast.Attribute(target, name):
                return self.apply(ATTRIBUTES[name], [self.evaluate(target)], {})
            case ast.Call(ast.Name(name)):
                return self.call(name, node)
        raise NotImplementedError(ast.dump(node))

    def indices(self, node):
        return self.evaluate(node) if isinstance(node, ast.Tuple) else [self.evaluate(node)]

    def arguments(self, call, by_name=()):
        """Those at the positions or keywords `by_name` are states, and are not read."""
        given = [*enumerate(call.args), *((k.arg, k.value) for k in call.keywords)]
        terms = {k: self.scope[n.id] if k in by_name else self.evaluate(n) for k, n in given}
        return [terms.pop(position) for position in range(len(call.args))], terms

    def call(self, name, node):
        if isinstance(helper := self.scope.get(name), Helper):
            return self.inline(helper, node)
        by_name = {"assign": (0, "state"), "batch_norm": (1, 2, "mean", "var")}.get(name, ())
        args, keywords = self.arguments(node, by_name)
        if name in OPS:
            return self.apply(OPS[name], args, keywords)
        if name in RAGGED_OPS:
            rows = args[0] if args else keywords.get("x", keywords.get("rows"))
            lengths = UNKNOWN if rows is UNKNOWN else self.lengths_of(rows)
            return self.apply(RAGGED_OPS[name], [lengths, *args], keywords)
        if name in ("grad", "jvp", "append_backward", "sgd", "momentum", "adam"):
            return UNKNOWN
        return getattr(self, f"call_{name}")(*args, **keywords)

    def inline(self, helper, call):
        """A decorator changes no value, but for giving literals the types that names would."""
        args, keywords = self.arguments(call)
        typed = bound if helper.node.decorator_list else lambda term: term
        names = [arg.arg for arg in helper.node.args.args]
        defaults = zip(reversed(names), reversed(helper.defaults), strict=False)
        outer = self.scope, self.path
        own = dict(defaults) | dict(zip(names, args, strict=False)) | keywords
        own = {name: typed(term) for name, term in own.items()}
        self.scope, self.path = helper.scope.new_child(own), (*self.path, call)
        *body, last = helper.node.body
        returns = isinstance(last, ast.Return)
        self.run(body if returns else helper.node.body)
        result = self.evaluate(last.value) if returns else None
        self.scope, self.path = outer
        if returns and isinstance(last.value, ast.Tuple):
            return [typed(term) for term in result]
        return typed(result)

    def call_normal(self, seed, scale=1):
        return lambda shape: np.asarray(np.random.RandomState(seed).standard_normal(shape) * scale)

    def call_minimize(self, *args, **keywords):
        self.written |= {p: UNKNOWN for p, s in self.declared.items() if s.kind == "parameter"}

    def call_dropout(self, x, rate=0.5, training=True):
        return UNKNOWN if training else x

    def call_all_sum(self, x):
        for total in self.totals:
            return total
        raise Waiting(x)

    def call_assign(self, state, value):
        self.written[state.path] = value if value is UNKNOWN else np.array(value, state.type.dtype)
        return self.written[state.path]

    def call_read(self, reader):
        position = self.written.get(reader.path, 0)
        if position == len(reader.content):
            raise Exhausted
        self.written[reader.path] = position + 1
        return filled(reader.content[position], reader.type)

    def call_batch_norm(
        self,
        x,
        mean,
        var,
        scale=None,
        bias=None,
        training=True,
        momentum=0.9,
        eps=1e-5,
        unbiased=False,
        skip_single=False,
    ):
        if x is UNKNOWN:
            if training:
                self.written |= {mean.path: UNKNOWN, var.path: UNKNOWN}
            return UNKNOWN
        rows = np.moveaxis(x, 1, -1)
        axes, count = tuple(range(rows.ndim - 1)), np.prod(rows.shape[:-1])
        if training and (count == 0 or (count == 1 and skip_single)):
            return x
        statistics = (
            [rows.mean(axes), rows.var(axes)] if training else [*map(self.load, (mean, var))]
        )
        if training:
            stored = statistics[0], rows.var(axes, ddof=int(unbiased and count > 1))
            for state, batch in zip((mean, var), stored, strict=True):
                if (running := self.load(state)) is not UNKNOWN:
                    self.call_assign(state, momentum * running + (1 - momentum) * batch)

        def normalized(x, centre, spread, scale, bias):
            return np.moveaxis(affine((rows - centre) / np.sqrt(spread + eps), scale, bias), -1, 1)

        return self.apply(normalized, [x, *statistics, scale, bias], {})


def subscript(x, *indices):
    return np.asarray(x)[indices]


def updated(x, value, *indices):
    new = np.array(x)
    new[indices] = value
    return new
