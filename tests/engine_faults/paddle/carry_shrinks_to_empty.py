"""A carry that becomes empty keeps its last contents."""

from _static import data, repeat, report, run

(v,) = repeat(2, lambda i, v: [v[1:]], data("x", [1, 2]) * 1)
report(run(v), fault=[2.0], right=[])
