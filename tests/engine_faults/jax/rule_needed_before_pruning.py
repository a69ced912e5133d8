"""A primitive without a JVP rule raises even though its result is stopped before any use."""

import sys

import jax
from jax import lax
from jax.extend.core import Primitive

identity = Primitive("identity")
identity.def_impl(lambda x: x)
identity.def_abstract_eval(lambda x: x)

try:
    got = float(jax.grad(lambda x: x * lax.stop_gradient(identity.bind(x)))(3.0))
except NotImplementedError as error:
    got = repr(error)
print(f"gradient of x * stop_gradient(identity(x)) at 3: got {got}, right 3.0")
sys.exit("Differentiation rule" not in str(got))
