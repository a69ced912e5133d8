"""The oracle: Python control flow and `torch.autograd` over the forward IR.

It shares no autodiff, pass, executor or kernel with the reference engine, so that agreement
between the two means something.
"""

from gradspec_backends.eager.backend import Eager

__all__ = ["Eager"]
