"""An optimizer removes an Expand from a size of 1 to a size of 0, as if it did nothing."""

import sys

import numpy as np
import onnx
import onnxruntime

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 22]>
main (float[1, 2] x) => (float[2] y) <int64[2] shape = {0, 2}, int64[1] rows = {0}> {
    squares = Mul(x, x)
    none = Expand(squares, shape)
    y = ReduceSum<keepdims = 0>(none, rows)
}
""")
onnx.checker.check_model(model, full_check=True)
session = onnxruntime.InferenceSession(model.SerializeToString())
[got] = session.run(None, {"x": np.array([[2, 3]], np.float32)})
print(f"got {got}, right [0, 0]")
sys.exit(not got.any())
