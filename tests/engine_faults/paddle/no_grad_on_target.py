"""no_grad_set does not cut a target that is itself the requested value."""

from _static import data, grad, report, run

x = data("x", 3)
report(run(grad(x, x, no_grad_set=[x])), fault=1.0, right=None)
