"""A module that takes the sine of an f64 compiles to a call that the linker cannot resolve."""

import sys

from _modules import error_of

said = error_of("""
func.func @main(%x: tensor<f64>) -> tensor<f64> {
  %y = stablehlo.sine %x : tensor<f64>
  return %y : tensor<f64>
}
""")
print(said[:200])
sys.exit("undefined symbol: sin" not in said)
