"""A scatter writes into an argument that the function also returns as it was."""

import sys

import numpy as np
from _modules import compiled
from iree import runtime

binary = compiled("""
func.func @main(%x: tensor<3xf32>, %u: tensor<2xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %start = stablehlo.constant dense<0> : tensor<1xi32>
  %y = "stablehlo.scatter"(%x, %start, %u) <{
    indices_are_sorted = true,
    unique_indices = true,
    scatter_dimension_numbers = #stablehlo.scatter<
      update_window_dims = [0], scatter_dims_to_operand_dims = [0]
    >
  }> ({
  ^bb0(%old: tensor<f32>, %new: tensor<f32>):
    stablehlo.return %new : tensor<f32>
  }) : (tensor<3xf32>, tensor<1xi32>, tensor<2xf32>) -> tensor<3xf32>
  return %x, %y : tensor<3xf32>, tensor<3xf32>
}
""")
main = runtime.load_vm_flatbuffer(binary, driver="local-sync").main
x, _ = main(np.array([1, 2, 3], np.float32), np.array([10, 20], np.float32))
got = x.to_host().tolist()
print(f"got {got}, right [1, 2, 3]")
sys.exit(got == [1, 2, 3])
