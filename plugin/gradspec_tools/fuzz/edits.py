"""The ways in which a program's source can be made simpler. Many give no valid program."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence

from gradspec.ir.types import Type
from gradspec_tools.fuzz.syntax import (
    Changes,
    TypedTree,
    assignment,
    bound_by,
    callee,
    calls_in,
    changed,
    counted_loop,
    expression,
    header_of,
    is_declaration,
    name_nodes,
    renaming,
    substituted,
)

SMOOTH = ("sin", "cos", "tanh", "sigmoid", "exp", "square", "gelu")
COSTLY = (*SMOOTH, "adam", "momentum")
"""The calls whose results a reader cannot work out by hand."""

Edit = Callable[[TypedTree], Iterator[Changes]]


def drop_statements(source: TypedTree) -> Iterator[Changes]:
    for node, _ in source.statements():
        if not isinstance(node, ast.Pass | ast.Return):
            yield {node: []}


def open_regions(source: TypedTree) -> Iterator[Changes]:
    """A region gives way to its body, a `while` to a `for`, and a decorated `def` to a helper."""
    for node, _ in source.statements():
        match node:
            case ast.If(_, body, orelse):
                yield from ({node: body}, {node: orelse})
            case ast.For(ast.Name(index), _, body):
                for first in range(2):
                    yield {node: substituted(body, {index: ast.Constant(first)})}
            case ast.While(_, body) if counted := counted_loop(node):
                count = ast.Call(ast.Name("range", ast.Load()), [counted[1]], [])
                counter = ast.Name(counted[0], ast.Store())
                yield {node: body[:-1]}
                yield {node: ast.For(counter, count, body[:-1] or [ast.Pass()], [], lineno=0)}
            case ast.While(_, body):
                yield {node: body}
            case ast.With([ast.withitem(ast.Call(args=wholes) as call, parts)], body):
                names = bound_by(parts) if parts else []
                yield {node: substituted(body, dict(zip(names, wholes, strict=False)))}
                if callee(call) == "vmap":
                    rows = [ast.Subscript(whole, ast.Constant(0), ast.Load()) for whole in wholes]
                    yield {node: substituted(body, dict(zip(names, rows, strict=False)))}
            case ast.FunctionDef(decorator_list=[decorator]):
                yield {decorator: []}


def inline_helpers(source: TypedTree) -> Iterator[Changes]:
    """A helper's statements stand before its call, and what it returns in the call's place."""
    for node, _ in source.statements():
        for call in (call for part in header_of(node) for call in calls_in(part)):
            if (helper := source.helpers.get(callee(call) or "")) is None:
                continue
            names = [parameter.arg for parameter in helper.args.args]
            given = dict(zip(reversed(names), reversed(helper.args.defaults), strict=False))
            given |= zip(names, call.args, strict=False)
            given |= {keyword.arg or "": keyword.value for keyword in call.keywords}
            rebound = [name for name in bound_by(*helper.body) if name in given]
            body = [assignment(name, given.pop(name)) for name in rebound]
            match substituted(helper.body, given):
                case [*others, ast.Return(ast.expr() as returned)]:
                    yield {node: [*body, *others, changed(node, {call: returned})]}
                case others:
                    yield {node: [*body, *others]}


def cut_values(source: TypedTree) -> Iterator[Changes]:
    """An assignment takes an input, so that all which it needed may be dead."""
    for node, _ in source.statements():
        if isinstance(node, ast.Assign) and (type := source.types.get(node.value)):
            yield from ({node.value: other} for other in _inputs_like(source, type))


def bypass_values(source: TypedTree) -> Iterator[Changes]:
    """An assignment goes, and its value or one of its operands stands where its name was read."""
    for node, rest in source.statements():
        match node:
            case ast.Assign([ast.Name(name)], value) if is_declaration(value):
                stand_ins = [expression(other) for other in source.inputs if other != name]
            case ast.Assign([ast.Name(name)], value):
                stand_ins = [*_values_in(source, value), value]
            case _:
                continue
        readers: list[ast.AST] = []
        for later in rest:
            if name in bound_by(later):
                readers += [later.value] if isinstance(later, ast.Assign) else []
                break
            readers.append(later)
        for other in stand_ins:
            yield {node: [], **renaming(readers, {name: other})}


def drop_items(source: TypedTree) -> Iterator[Changes]:
    """Drops a keyword, or one item of the lists that run in parallel, such as results and `x`."""
    for node in ast.walk(source.tree):
        match node:
            case ast.Assign([left], ast.Call(ast.Name("grad"), [_, right, *_])):
                yield from _without_each(left, right)
            case ast.Assign([left], ast.Call(ast.Name("jvp"), [right, *_])):
                yield from _without_each(left, right)
            case ast.Assign([left], right):
                yield from _without_each(left, right)
            case ast.Call(ast.Name("jvp"), [_, primals, tangents]):
                yield from _without_each(primals, tangents)
            case ast.withitem(ast.Call(args=wholes), ast.Tuple(parts) as left) if parts[1:]:
                yield from ({whole: [], **_without(left, k)} for k, whole in enumerate(wholes))
        if isinstance(node, ast.Call):
            yield from ({keyword: []} for keyword in node.keywords)


def drop_parameters(source: TypedTree) -> Iterator[Changes]:
    """A `def` loses a parameter, and so do its calls and its rule."""
    for helper in source.helpers.values():
        calls, count = source.calls_of(helper), len(helper.args.args)
        if not calls or any(len(call.args) != count for call in calls):
            continue
        for index in range(count):
            changes = dict(_without_parameters(helper, [index]))
            changes |= {call.args[index]: [] for call in calls}
            if rule := _rule_of(source, helper):
                changes |= _without_parameters(rule, [index - count])
                changes |= _without(_returned(rule), index)
            yield changes
            # The body may take the argument from outside instead.
            captured = renaming(helper.body, {helper.args.args[index].arg: calls[0].args[index]})
            yield {**changes, **captured}


def drop_results(source: TypedTree) -> Iterator[Changes]:
    """A `def` returns one value fewer, and its rule takes one seed and one result fewer."""
    for helper in source.helpers.values():
        calls, returned = source.calls_of(helper), _returned(helper)
        assignments = (node for node in ast.walk(source.tree) if isinstance(node, ast.Assign))
        targets = [node.targets[0] for node in assignments if node.value in calls]
        for index, changes in enumerate(_without_each(returned, *targets)):
            if rule := _rule_of(source, helper):
                dropped = [index, index + len(_items(returned))]
                yield {**changes, **_without_parameters(rule, dropped)}
            else:
                yield changes


def simplify_expressions(source: TypedTree) -> Iterator[Changes]:
    for node in _operands(source.tree):
        yield from ({node: simpler} for simpler in _simpler(source, node))


def simplify_declarations(source: TypedTree) -> Iterator[Changes]:
    """An input or a state gets a lower rank or a static shape. The caller cuts the feeds to fit."""
    for call in calls_in(source.tree):
        match call:
            case ast.Call(ast.Name("data" | "parameter" | "variable"), [ast.Subscript() as type]):
                sizes = _items(type.slice) or [type.slice]
                plain = {k.value: ast.Constant(2.0) for k in call.keywords if k.arg == "init"}
                yield {type: type.value, **plain}
                if sizes[1:]:
                    yield {type.slice: sizes[-1], **plain}
                for size in (size for size in sizes if ast.unparse(size) == "None"):
                    yield from ({size: ast.Constant(count)} for count in (1, 2, 3))
                yield plain


BOLD: tuple[Edit, ...] = (drop_items, open_regions, drop_statements, cut_values, inline_helpers)
"""The edits that give few candidates, each of which may leave much of the program dead."""
FINE: tuple[Edit, ...] = (
    drop_results,
    drop_parameters,
    bypass_values,
    simplify_expressions,
    simplify_declarations,
)


def _simpler(source: TypedTree, node: ast.expr) -> Iterator[ast.expr]:
    if (type := source.types.get(node)) and not isinstance(node, ast.Name):
        parts = [*_values_in(source, node)[:3], *ast.iter_child_nodes(node)]
        for part in parts:
            if isinstance(part, ast.expr) and _is_like(source.types.get(part), type):
                yield part
        yield from _inputs_like(source, type)[:1]
    if type and type.kind == "tensor":
        literals = (2.0,) if type.is_float else (True, False) if type.dtype == "bool" else (0, 1, 2)
        yield from map(ast.Constant, literals)
    match node:
        case ast.Constant(int(count)):
            yield from map(ast.Constant, range(1, min(count, 3)))
        case ast.List(items) if name_nodes(node):
            yield from items
        case ast.Call(ast.Name(name), [ast.Name() as operand]) if name in SMOOTH:
            yield ast.BinOp(operand, ast.Mult(), operand)
        case ast.Call(ast.Name("adam" | "momentum"), [rate, *_]):
            yield ast.Call(ast.Name("sgd", ast.Load()), [rate], [])
        case ast.Call(ast.Name("range"), [_, stop]):
            yield ast.Call(node.func, [stop], [])


def _operands(node: ast.AST) -> Iterator[ast.expr]:
    """The expressions outside declarations and lists of numbers, outermost first."""
    for child in ast.iter_child_nodes(node):
        if is_declaration(child) or (isinstance(child, ast.List) and not name_nodes(child)):
            continue
        if isinstance(child, ast.expr) and not isinstance(node, ast.Expr):
            yield child
        yield from _operands(child)


def _is_like(type: Type | None, other: Type) -> bool:
    """Shapes may differ, since many ops take any."""
    return type is not None and (type.kind, type.dtype) == (other.kind, other.dtype)


def _inputs_like(source: TypedTree, type: Type) -> list[ast.expr]:
    """Those of the very type come first."""
    names = [name for name, other in source.inputs.items() if _is_like(other, type)]
    return [expression(name) for name in sorted(names, key=lambda n: source.inputs[n] != type)]


def _values_in(source: TypedTree, node: ast.expr) -> list[ast.expr]:
    return list({name.id: name for name in name_nodes(node) if name in source.types}.values())


def _items(node: ast.AST | None) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.Tuple | ast.List) else []


def _without(sequence: ast.AST | None, index: int) -> Changes:
    """The last item stands alone, out of its list."""
    items = _items(sequence)
    if sequence is None or index >= len(items):
        return {}
    return {sequence: items[1 - index]} if len(items) == 2 else {items[index]: []}


def _without_each(*sequences: ast.AST | None) -> Iterator[Changes]:
    count = min(len(_items(sequence)) for sequence in sequences)
    for index in range(count if count > 1 else 0):
        yield {old: new for each in sequences for old, new in _without(each, index).items()}


def _without_parameters(helper: ast.FunctionDef, indices: Sequence[int]) -> Changes:
    """The body reads the nearest parameter that is left in their place, so a seed for a seed."""
    parameters = helper.args.args
    count = len(parameters)
    dropped = {index % count for index in indices if -count <= index < count}
    left = [index for index in range(count) if index not in dropped]
    stand_ins = {
        parameters[index].arg: expression(parameters[min(left, key=lambda k: abs(k - index))].arg)
        for index in (dropped if left else ())
    }
    return {**renaming(helper.body, stand_ins), **{parameters[index]: [] for index in dropped}}


def _returned(helper: ast.FunctionDef) -> ast.expr | None:
    last = helper.body[-1]
    return last.value if isinstance(last, ast.Return) else None


def _rule_of(source: TypedTree, helper: ast.FunctionDef) -> ast.FunctionDef | None:
    match helper.decorator_list:
        case [ast.Call(args=[ast.Name(rule)])]:
            return source.helpers.get(rule)
    return None
