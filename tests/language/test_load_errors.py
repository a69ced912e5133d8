"""Each fault in a program is a `LoadError` with its line and its cause."""

import re

import pytest

import gradspec
from gradspec.errors import LoadError
from gradspec.language import hints
from gradspec.language.expressions import FORMS, HEADERS
from language.programs import OFFSET, lower

W = "w = parameter(float[2], init=1)\n"
R = "r = reader(float, batches=[1])\n"
PLACES = "with parallel_do(x, places=2) as xs:\n"

# The source, in which `#!` marks the line at fault if that is not the last; part of the cause.
SYNTAX = [
    ("y = (x", "never closed"),
    ("import os", "nothing is imported"),
    ("y = lambda: 1", "write a def"),
    ("y = [v for v in x]", "ListComp is not part of the language"),
    ("while c:\n    break", "there is no 'break'"),
    ("y = c and c", "write & or |"),
    ("y = not c", "write ~"),
    ("y = x if c else x", "where(...)"),
    ("y = 0 < n < 2", "chained comparison"),
    ("y = n << 1", "LShift is not part of the language"),
    ("y = 'text'", "not a real number"),
    ("y = x[0](1)", "only ops and helpers can be called"),
    ("y = x.size", "'.size' cannot be read"),
    ("x + 1", "an expression alone does nothing"),
    ("m[0][1] = 1", "only a name, name[i, j] and name.stop_gradient"),
    ("a, b = x, x, x", "cannot unpack 3 values into 2 names"),
    ("y = [x, x]", "'y' cannot be bound to a list"),
    ("return x", "return must be the last statement"),
    ("for v in x: pass", "for i in range(n)"),
    ("for i in range(1, 9, 2): pass", "for i in range(n)"),
    ("while c: pass #!\nelse: pass", "a loop has no else"),
    ("y = range(3)", "stands only in a header"),
]
NAMES = [
    ("total = x\ny = totl", "unknown name 'totl'; did you mean 'total'?"),
    ("y = rleu(x)", "unknown op 'rleu'; did you mean 'relu'?"),
    ("y = open(x)", "unknown op 'open'"),
    ("y = sum(x, axes=0)", "sum: has no argument 'axes'; did you mean 'axis'?"),
    ("y = sum(x, 0, axis=0)", "got 'axis' twice"),
    ("y = relu(x, x)", "takes at most 1 argument"),
    ("y = matmul(x)", "needs the argument 'x2'"),
    ("y = f32(n)", "convert with astype(x, f32)"),
]
TYPES = [
    ("y = pad(x, [[1, 1], [1, 1]])", "one for each of the 1 axes, not 2"),
    ("y = pad(x, -1)", "must be at least 0"),
    ("y = pad(x, n)", "not a tensor"),
    ("y = index_add(x, [0], x)", "'values' must be f32[1]"),
    ("y = full([x], 1)", "a size must be an integer scalar"),
    ("y = full([n, None], 1)", "a size must be an integer scalar, not None"),
    ("y = full([n, -1], 1)", "has a negative size"),
    ("y = reshape(x, [n, 3])", "cannot reshape"),
    ("y = broadcast_to(x, [n, 3])", "cannot broadcast"),
    ("y = dynamic_full(1, [n], [None])", "unknown op"),
    ("y = x + n", "f32 and i64 do not mix without astype"),
    ("y = x * astype(x, f64)", "f32 and f64 do not mix"),
    ("y = n * 0.5", "0.5 is a fraction beside i64"),
    ("y = n / 2", "divide: 'x1' must be f16 or bf16 or f32 or f64, not i64"),
    ("y = n & n", "must be bool"),
    ("y = c + c", "add: 'x1' must be"),
    ("y = x * True", "True cannot stand for f32"),
    ("y = astype(n, i32) + 2**31", "does not fit in i32"),
    ("y = 2**64", "does not fit in i64"),
    ("y = 1 / 0", "no finite value"),
    ("y = 9**9**9", "no finite value"),
    ("y = [[1], [2, 3]]", "rows of a literal differ"),
    ("y = [1, 2] + [1, 2, 3]", "do not broadcast"),
    ("y = sum(x, axis=n)", "'axis' must be a literal or an unroll index"),
    ("for i in range(1):\n    y = sum(x, axis=i)", "'axis' must be a literal"),
    ("y = data(float[-1])", "a size must be a literal from 0 up, or None"),
    ("y = data(3)", "needs a type"),
    ("y = x[2]", "index 2 is out of range"),
    ("y = x[0, 0]", "2 indices are too many"),
    ("y = x[[0]]", "use take"),
    ("y = x[:n]", "bounds must be integer literals"),
    ("y = x[::0]", "step cannot be 0"),
    ("y = array(float)[0]", "use array_read"),
    ("y = array(float) + 1", "must be a tensor"),
    ("y = sequence_sum(d)", "needs a ragged value"),
    ("s = data(float[None], ragged=True)\ny = sequence_sum(flip(s))", "needs a ragged value"),
    ("s = data(float, ragged=True)", "all its rows together"),
]
DECLARATIONS = [
    ("x = data(float)", "'x' is already declared"),
    (W + "w = variable(float, init=0)", "'w' is already declared"),
    ("if c:\n    " + W + "else:\n    " + W.strip(), "'w' is already declared"),
    ("if c:\n    y = data(float)", "must stand at top level, not inside if"),
    ("y = relu(data(float))", "must be assigned to one name"),
    ("w = parameter(i64, init=0)", "a parameter must be float"),
    ("w = parameter(float[None], init=[1])", "must be static"),
    ("w = parameter(float[2], init=[1, 2, 3])", "shape [3] is not f32[2]"),
    ("w = parameter(float[2], init=x)", "is not a literal"),
    ("s = variable(i64, init=normal(1, 1))", "normal cannot fill i64"),
    ("w = parameter(float, init=normal(-1, 1))", "'seed' must be an integer"),
    (W + "w = x", "cannot be rebound; write it with assign(w, ...)"),
    (W + "w += 1", "cannot be rebound"),
    (W + "if c:\n    w = x", "cannot be rebound"),
    ("if c:\n    " + W + "y = w", "is visible only there"),
    ("if c:\n    while c:\n        " + W + "y = w", "is visible only there"),
    ("assign(x, x)", "must be a parameter or variable"),
    (W + "a = w\nassign(a, x)", "must be a parameter or variable"),
    (W + "assign(w, m)", "cannot assign f32[2, 3]"),
    ("y = batch_norm(m, m[0], m[1])", "'mean' must be a parameter or variable"),
    (R + "if c:\n    y = read(r)", "must stand at top level"),
    (R + "y = r + 1", "read(...) gives its next batch"),
    ("y = read(x)", "needs a reader"),
    ("r = reader(float[None], batches=[1])", "only a list can give the shape"),
]
REGIONS = [
    ("if n: pass", "a predicate must be a bool with one element, not i64"),
    ("while x > 0: pass", "not bool[2]"),
    ("for i in range(x[0]): pass", "range needs an integer scalar"),
    ("for i in unroll(n): pass", "unroll needs an integer literal"),
    ("if c:\n    y = x\nz = y", "'y' is not assigned on every path"),
    ("while c:\n    y = x\nz = y", "'y' is not assigned on every path"),
    ("for i in range(3): pass\nz = i", "'i' is not assigned on every path"),
    ("while c:\n    z = y #!\n    y = x", "unknown name 'y'"),
    ("if c: y = x\nelse: y = m\nz = y", "f32[2] on one path and f32[2, 3] on another"),
    ("if c: y = 1\nelse: y = 1.0\nz = y", "rank and dtype must agree"),
    ("if c: y = x\nelif c: y = x\nelse: y = n\nz = y", "f32[2] on one path and i64 on another"),
    ("y = 0\nwhile c: #!\n    y = x\nz = y", "enters the loop as i64 and ends a trip as f32[2]"),
    ("with x as y: pass", "a 'with' is"),
    ("with parallel_do(x) as xs: pass", "takes one keyword, places"),
    ("with parallel_do(x, places=0) as xs: pass", "'places' must be a literal from 1"),
    ("with parallel_do(x, m, places=2) as xs: pass", "one name after 'as' for each tensor"),
    ("with parallel_do(n, places=2) as ns: pass", "cannot split i64"),
    (PLACES + "    a = array(float)\ny = array_length(a)", "cannot leave parallel_do"),
    ("y = all_sum(x)", "directly inside parallel_do"),
    (PLACES + "    if c:\n        y = all_sum(xs)", "directly inside parallel_do"),
]
HELPERS = [
    ("def f(a):\n    return f(a) #!\ny = f(x)", "helpers cannot recurse"),
    ("def f(a): return g(a)\ndef g(a): return f(a) #!\ny = f(x)", "'f' calls itself"),
    ("def f(a): return a\ny = f()", "f: needs the argument 'a'"),
    ("def f(*a): pass", "plain parameters"),
    ("def f(): pass\ny = f()", "cannot be bound to None"),
    ("def f():\n    if c:\n        return x #!\ny = f()", "outside any region"),
    ("def f():\n    x = x + 1 #!\nf()", "'x' is read before 'f' assigns it"),
    ("def f():\n    if c: y = x\n    return y #!\nf()", "not assigned on every path"),
    ("def f(a):\n    return a + n #!\ny = f(x)", "do not mix"),
    ("def f():\n    inner = x\nf()\ny = inner", "unknown name 'inner'"),
]
GRADIENTS = [
    ("y = x * 2\nx.stop_gradient = True", "before any op uses the value"),
    ("a = x\nif c: y = a\nelse: y = -d\nx.stop_gradient = True #!\nz = y", "before any op"),
    ("if c:\n    x.stop_gradient = True", "in the value's own block"),
    ("x.stop_gradient = 1", "True or False"),
    ("n.stop_gradient = False", "i64 cannot have a gradient"),
    ("y = grad(x, n)", "'x' must be a float tensor"),
    ("y = grad(n, x)", "'y' must be a float tensor"),
    ("k = 2.0\ng = grad(x * k, k) #!\ny = g", "'k' stops gradients"),
    ("x.stop_gradient = True\nh = x * 2\ng = grad(h * h, h)", "'h' stops gradients"),
    ("h = floor(x)\ng = grad(h * x, h)", "'h' stops gradients"),
    (R + "b = read(r)\ng = grad(b * x, b)", "'b' stops gradients"),
    (W + "h = assign(w, x)\ng = grad(h * x, h)", "'h' stops gradients"),
    ("g = grad(x, x, seeds=m)", "does not fit its target"),
    ("g = grad(x, x, seeds=n)", "does not fit its target"),
    ("g = grad([x, x], x, seeds=[x])", "one seed for each target, 2 in all"),
    ("g = grad(x, x, no_grad=[1])", "'no_grad' must list values"),
    ("if c:\n    append_backward(x)", "must stand at top level"),
    ("y = x.grad", "needs an earlier append_backward"),
    ("h = x * 2\nappend_backward(h)\ny = h.grad", "only a leaf"),
    ("minimize(x, 0.1)", "needs sgd(...), momentum(...) or adam(...)"),
    ("minimize(x, sgd(x))", "'lr' must be a float of rank 0"),
    ("minimize(x, adam(0.1, beta1=1))", "'beta1' must be below 1"),
    (PLACES + "    minimize(xs, sgd(1))", "may not stand inside parallel_do"),
    (PLACES + "    if c:\n        minimize(xs, sgd(1))", "may not stand inside parallel_do"),
    (PLACES + "    g = grad(all_sum(xs), xs)", "cannot cross all_sum"),
    (PLACES + "    s = all_sum(xs)\n    if c:\n        g = grad(s, xs)", "cannot cross all_sum"),
]
INDEXING = [
    ("x[x > 0] = 1", "a mask cannot be assigned to"),
    ("x[None] = 1", "None cannot stand in an index that is assigned to"),
    ("x[0] = x", "cannot broadcast f32[2] to []"),
    ("m[:, 1:] += m", "do not broadcast"),
    ("x[0] = n", "do not mix"),
    ("x[2] = 1", "index 2 is out of range"),
    (W + "w[0] = 1", "'w' is a state; update a read of it"),
    (W + "w[0] += 1", "'w' is a state; update a read of it"),
    ("def f():\n    x[0] = 1 #!\nf()", "'x' is read before 'f' assigns it"),
    ("y = m[m > 0]", "'mask' must have rank 1"),
    ("y = m[m[0] > 0]", "differ: 2 and 3"),
    ("y = m[x > 0, 0]", "a mask must be the only index"),
    ("y = m[..., ...]", "only one '...'"),
    ("y = x.mT", "needs rank 2 or more"),
    ("y = x.shape[1]", "axis 1 is out of range"),
    ("y = x.shape[n]", "an axis must be an integer literal"),
    ("for i in range(0.5, 3): pass", "0.5 is a fraction"),
]
FUNCTION = "@function\ndef f(v):\n    {} #!\nf(x)"
CUSTOM = "def r(g, y, v): return {}\n@custom_gradient(r)\ndef f(v): return {}\ny = f(x)"
ROWS = "with vmap(x) as e:\n    "
TRANSFORMS = [
    ("@jit\ndef f(): pass", "@function or @custom_gradient(rule)"),
    ("@custom_gradient(x)\ndef f(): pass", "a rule must be a def"),
    (FUNCTION.format("s = variable(float, init=0)"), "may not be declared inside a @function"),
    (W + FUNCTION.format("if c: minimize(w, sgd(1))"), "may not stand inside a @function"),
    (FUNCTION.format("append_backward(v)"), "must stand at top level"),
    (FUNCTION.format("f(v)"), "cannot recurse"),
    ("@function\ndef f(v): return v\ny = f([x, x])", "'v' must be a tensor, not a list"),
    ("@function\ndef f(v):\n    return grad(v * x, v) #!\ny = f(1.0)", "'v' stops gradients"),
    ("@function\ndef f(v): return all_sum(v) #!\n" + PLACES + "    y = f(xs)", "directly inside"),
    ("with recompute(x): pass", "takes no arguments"),
    ("with recompute(): y = data(float)", "must stand at top level"),
    (CUSTOM.format("g", "v * x"), "'f' captures 'x'"),
    (CUSTOM.format("g * x", "v"), "'r' captures 'x'"),
    ("k = 2.0\nk.stop_gradient = False\n" + CUSTOM.format("g * k", "v"), "'r' captures 'k'"),
    (W + CUSTOM.format("g * w #!", "v"), "may not touch state"),
    (CUSTOM.format("g", "dropout(v) #!"), "may not stand inside a @custom_gradient"),
    (CUSTOM.format("0.0", "v"), "gives f32 as the gradient of f32[2]"),
    (CUSTOM.format("g, g", "v"), "must return 1 gradients"),
    (CUSTOM.format("g", "v, v"), "must take 5 arguments"),
    (CUSTOM.format("g", "array(float)"), "needs tensors"),
    (CUSTOM.format("g", "v") + "\nt = jvp(y, x, 1)", "crosses the @custom_gradient that line 9"),
    (CUSTOM.format("g", "v") + "\nt = jvp(grad(y, x, d), d, 1)", "or a gradient through it"),
    ("t = jvp(x, x, m)", "a tangent of type f32[2, 3] does not fit its 'x'"),
    ("t = jvp(x, [x, m], [1])", "one tangent for each 'x', 2 in all"),
    ("k = 2.0\nt = jvp(x * k, k, 1)", "jvp: 'k' stops gradients"),
    (PLACES + "    t = jvp(all_sum(xs), xs, 1)", "cannot cross all_sum"),
    ("with vmap(n) as e: pass", "cannot split i64"),
    ("with vmap(x, m[0]) as (a, b): pass", "the numbers of rows differ: 2 and 3"),
    ("with vmap(x, axis=0) as e: pass", "takes no keyword"),
    (ROWS + "y = e * d\nz = y", "whose results need a static shape"),
    (ROWS + "y = array(float)\nz = array_length(y)", "cannot leave vmap"),
    (W + "@function\ndef f(): assign(w, x) #!\n" + ROWS + "f()", "may not be written inside vmap"),
    (ROWS + "y = dropout(e)", "dropout: may not stand inside vmap"),
    (ROWS + PLACES.strip() + " pass", "parallel_do: may not stand inside vmap"),
]
FAULTS = [*SYNTAX, *NAMES, *TYPES, *DECLARATIONS, *REGIONS, *HELPERS, *GRADIENTS]


@pytest.mark.parametrize(
    ("source", "cause"),
    [*FAULTS, *INDEXING, *TRANSFORMS],
)
def test_fault_has_its_line_and_cause(source, cause):
    lines = source.split("\n")
    at = next((number for number, line in enumerate(lines) if "#!" in line), len(lines) - 1)
    with pytest.raises(LoadError) as caught:
        lower(source)
    assert cause in caught.value.cause
    assert (caught.value.line, caught.value.text) == (OFFSET + at + 1, lines[at])


@pytest.mark.parametrize(
    ("source", "output", "cause"),
    [
        ("loss = x", "los", "unknown name 'los'; did you mean 'loss'?"),
        ("", "2", "unknown name '2'"),
        ("", "inf", "unknown name 'inf'"),
        (W, "w", "'w' is a state: check it under `state`, or fetch a read, as in a = w"),
        (R, "r", "'r' is a reader, not a value"),
        ("a = array(float)", "a", "'a' is an array; fetch its array_stack"),
        ("if c: y = x", "y", "'y' is not assigned on every path that leads here"),
    ],
)
def test_name_that_cannot_be_an_output(source, output, cause):
    with pytest.raises(LoadError) as caught:
        lower(source, output)
    assert (caught.value.cause, caught.value.line) == (cause, None)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("y = transpose(m)", "unknown op 'transpose'; write permute_dims(x, axes), x.T or x.mT"),
        ("y = cumsum(x)", "unknown op 'cumsum'; write cumulative_sum(x, axis)"),
        ("y = len(x)", "unknown op 'len'; write x.shape[0], or array_length(a) for an array"),
        ("y = int(x)", "unknown op 'int'; write astype(x, i64)"),
        ("print(x)", "unknown op 'print'; write its name under a step's fetch"),
        ("y = data(int)", "unknown name 'int'; write i64"),
        ("y = sum(x, dim=0)", "sum: has no argument 'dim'; did you mean 'axis'?"),
        ("y = sum(x, out=x)", "sum: has no argument 'out'; it takes x, axis, keepdims, dtype"),
        ("y = max(n, 1)", "max: reduces one tensor; for two values, write maximum(a, b)"),
        ("y = min(x, x)", "min: reduces one tensor; for two values, write minimum(a, b)"),
        ("y = max(x, axis=1)", "max: 'axis' 1 is out of range for rank 1"),
        ("y = x.sum()", "'.sum' cannot be called: ops are plain functions; write sum(...)"),
        ("y = np.dot(x, x)", "'.dot' cannot be called: ops are plain functions; write a @ b"),
        ("y = astype(x, np.float32)", "'.float32' cannot be read; write f32"),
        ("y = cumprod(x)", "unknown op 'cumprod'"),
        ("y = einsum(x)", "unknown op 'einsum'"),
        ("y = topk(x)", "unknown op 'topk'"),
    ],
)
def test_a_hint_names_our_spelling_or_is_left_out(source, cause):
    with pytest.raises(LoadError) as caught:
        lower(source)
    assert caught.value.cause == cause


def test_every_op_that_a_hint_names_exists_and_none_that_it_replaces():
    advised = {name for text in hints._OPS.values() for name in re.findall(r"(\w+)\(", text)}
    assert advised <= {*FORMS, *HEADERS, "data"}
    assert FORMS.keys().isdisjoint({*hints._OPS, *hints._ABSENT})


def test_error_prints_its_place_and_its_line():
    with pytest.raises(LoadError) as caught:
        gradspec.parse("if True:\n    y = z")
    assert str(caught.value) == "<program>:2: unknown name 'z'\n    y = z"


@pytest.mark.parametrize("source", ["y = 1\0", "y = '\ud800'", "y = " + "9" * 5000])
def test_text_that_python_cannot_read(source):
    with pytest.raises(LoadError):
        gradspec.parse(source)


def test_wrong_arguments_of_parse():
    with pytest.raises(ValueError, match="dtype must be one of"):
        gradspec.parse("", dtype="i64")
    with pytest.raises(TypeError, match="list of names"):
        gradspec.parse("loss = 1", outputs="loss")
