"""A scatter whose indices are one vector, as JAX writes x.at[1:, 0].set(u), does not compile."""

import sys

from _modules import error_of

said = error_of("""
func.func @main(%x: tensor<3x1xf32>, %u: tensor<2xf32>) -> tensor<3x1xf32> {
  %start = stablehlo.constant dense<[1, 0]> : tensor<2xi32>
  %y = "stablehlo.scatter"(%x, %start, %u) <{
    indices_are_sorted = true,
    unique_indices = true,
    scatter_dimension_numbers = #stablehlo.scatter<
      update_window_dims = [0], inserted_window_dims = [1], scatter_dims_to_operand_dims = [0, 1]
    >
  }> ({
  ^bb0(%old: tensor<f32>, %new: tensor<f32>):
    stablehlo.return %new : tensor<f32>
  }) : (tensor<3x1xf32>, tensor<2xi32>, tensor<2xf32>) -> tensor<3x1xf32>
  return %y : tensor<3x1xf32>
}
""")
print(said[:400])
sys.exit("expected indices to be equal to batch rank" not in said)
