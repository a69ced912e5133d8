"""Inside a loop, a gradient whose seed is a carry cannot be built."""

from _static import data, grad, repeat, report, run

x, start = data("x", 3), data("start", 2)
try:
    (v,) = repeat(2, lambda i, v: [grad(x * x, x, target_gradients=[v])], start)
    got = run(v)
except AttributeError as error:
    got = error
report(got, fault="'NoneType' object has no attribute 'name'", right=72.0)
