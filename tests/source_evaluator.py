"""Evaluates a program's source statement by statement, in NumPy and with `float` as f64.

It imports nothing of gradspec, so a fault in lowering cannot reach it. It takes no gradients:
those, dropout masks and all that follows from them are UNKNOWN.
"""

import ast
import warnings
from collections import ChainMap

import numpy as np

from source_expressions import (
    DTYPES,
    UNKNOWN,
    Declared,
    Exhausted,
    Expressions,
    Helper,
    Type,
    Waiting,
    bound,
    filled,
    is_unknown,
    updated,
)


def assigned_in(node):
    targets = (n for n in ast.walk(node) if isinstance(getattr(n, "ctx", None), ast.Store))
    names = (n.value if isinstance(n, ast.Subscript) else n for n in targets)
    return {name.id for name in names if isinstance(name, ast.Name)}


def is_tensor(term):
    return isinstance(term, np.ndarray | np.generic)


def stacked(rows):
    """With no rows the body has not run, and a name that no one reads may differ in shape."""
    if not all(map(is_tensor, rows)) or len({row.shape for row in rows}) != 1:
        return UNKNOWN
    return np.stack(rows)


class SourceEvaluator(Expressions):
    def __init__(self, source):
        self.body = ast.parse(source).body
        self.written = {}
        """By path: a state's content once it has been written, and a reader's position."""
        self.declared = {}

    def rewind(self, reader):
        self.written.pop((reader,), None)

    def step(self, feed):
        """The tensors that the top-level names hold at the end."""
        before = dict(self.written)
        builtins = {name: Type(np.dtype(dtype)) for name, dtype in DTYPES.items()}
        self.scope = ChainMap({}, builtins | {"inf": np.inf, "nan": np.nan})
        self.feed, self.path, self.lengths, self.totals = feed, (), {}, iter(())
        try:
            with warnings.catch_warnings(action="ignore"):
                self.run(self.body)
        except Exhausted:
            self.written = before
            raise
        names = self.scope.maps[0].items()
        return {name: np.asarray(x) for name, x in names if is_tensor(x)}

    def state(self):
        """The known content of each state that has a plain name."""
        states = (s for s in self.declared.values() if s.kind != "reader" and len(s.path) == 1)
        return {s.path[0]: self.load(s) for s in states if self.load(s) is not UNKNOWN}

    def run(self, statements):
        for statement in statements:
            getattr(self, f"run_{type(statement).__name__}")(statement)

    def run_Pass(self, node):
        pass

    def run_Expr(self, node):
        self.evaluate(node.value)

    def run_Assign(self, node):
        match node:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("data"))):
                fed = self.feed[name]
                self.scope[name] = self.ragged(*fed) if isinstance(fed, tuple) else fed
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name(kind)) as call) if kind in (
                "parameter",
                "variable",
                "reader",
            ):
                args, keywords = self.arguments(call)
                type, content = (*args, *(keywords[key] for key in sorted(keywords, reverse=True)))
                content = content if kind == "reader" else filled(content, type)
                path = (*self.path, name)
                self.scope[name] = self.declared[path] = Declared(path, kind, type, content)
            case _:
                term = self.evaluate(node.value)
                for target in node.targets:
                    self.store(target, term)

    def run_AugAssign(self, node):
        self.store(node.target, self.evaluate(ast.BinOp(node.target, node.op, node.value)))

    def store(self, target, term):
        if isinstance(target, ast.Tuple | ast.List):
            items = [UNKNOWN] * len(target.elts) if term is UNKNOWN else term
            for inner, item in zip(target.elts, items, strict=True):
                self.store(inner, item)
        elif isinstance(target, ast.Subscript):
            operands = [self.evaluate(target.value), term, *self.indices(target.slice)]
            self.store(target.value, self.apply(updated, operands, {}))
        elif isinstance(target, ast.Name):  # Otherwise a flag, which changes no value.
            self.scope[target.id] = bound(term)

    def run_FunctionDef(self, node):
        defaults = [self.evaluate(default) for default in node.args.defaults]
        self.scope[node.name] = Helper(node, self.scope, defaults)

    def forget(self, node):
        """A region whose course is unknown may have changed its names, and any state."""
        self.scope.update(dict.fromkeys(assigned_in(node), UNKNOWN))
        self.written |= {p: UNKNOWN for p, s in self.declared.items() if s.kind != "reader"}

    def run_If(self, node):
        if (predicate := self.evaluate(node.test)) is UNKNOWN:
            self.forget(node)
        else:
            self.run(node.body if predicate else node.orelse)

    def run_While(self, node):
        while (predicate := self.evaluate(node.test)) is not UNKNOWN:
            if not predicate:
                return
            self.run(node.body)
        self.forget(node)

    def run_For(self, node):
        bounds, _ = self.arguments(node.iter)
        unrolled, path = node.iter.func.id == "unroll", self.path
        if is_unknown(bounds):
            self.forget(node)
            return
        for trip in range(*bounds):
            self.scope[node.target.id] = trip if unrolled else np.int64(trip)
            self.path = (*path, trip) if unrolled else path
            self.run(node.body)
        self.path = path

    def run_With(self, node):
        (item,) = node.items
        tensors, keywords = self.arguments(item.context_expr)
        if is_unknown(tensors):
            self.forget(node)
            return
        targets = getattr(item.optional_vars, "elts", [item.optional_vars])
        names = [target.id for target in targets if target]
        getattr(self, f"with_{item.context_expr.func.id}")(node, names, tensors, **keywords)

    def with_recompute(self, node, names, tensors):
        self.run(node.body)

    def with_vmap(self, node, names, tensors):
        outer, scopes = self.scope, []
        for rows in zip(*map(bound, tensors), strict=True):
            self.scope = outer.new_child(dict(zip(names, rows, strict=True)))
            self.run(node.body)
            scopes.append(self.scope)
        self.scope = outer
        for name in assigned_in(node):
            self.scope[name] = stacked([scope.get(name, UNKNOWN) for scope in scopes])

    def with_parallel_do(self, node, names, tensors, places):
        """Every place starts over at each all_sum, knowing one more total."""
        shards = list(zip(*(self.split(x, places) for x in tensors), strict=True))
        outer, written, path, outer_totals = self.scope, self.written, self.path, self.totals
        totals, ends = [], []
        while not ends:
            terms = []
            for own in shards:
                self.scope = outer.new_child(dict(zip(names, own, strict=True)))
                self.written, self.path, self.totals = dict(written), path, iter(totals)
                try:
                    self.run(node.body)
                    ends.append((self.scope, self.written))
                except Waiting as waiting:
                    terms += waiting.args
            totals.append(UNKNOWN if is_unknown(terms) else np.sum(terms, axis=0))
        self.scope, self.written, self.totals = outer, ends[0][1], outer_totals
        for name in assigned_in(node):
            self.scope[name] = self.joined([scope.get(name, UNKNOWN) for scope, _ in ends])

    def split(self, x, places):
        if id(x) not in self.lengths:
            return np.array_split(x, places)
        lengths = np.array_split(self.lengths_of(x), places)
        rows = np.split(x, np.cumsum([share.sum() for share in lengths])[:-1])
        return list(map(self.ragged, rows, lengths))

    def joined(self, parts):
        if not all(map(is_tensor, parts)):
            return UNKNOWN
        if len({part.shape[1:] for part in parts}) > 1:  # Only a name that no one reads may be so.
            return UNKNOWN
        whole = np.concatenate([np.atleast_1d(part) for part in parts])
        if all(id(part) in self.lengths for part in parts):
            return self.ragged(whole, np.concatenate([self.lengths_of(part) for part in parts]))
        return whole
