"""An input of rank 0 accepts a vector. Inputs of other ranks are checked."""

import sys

import numpy as np
import onnx
import onnxruntime

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 22]>
main (float x) => (float y) { y = Neg(x) }
""")
onnx.checker.check_model(model, full_check=True)
session = onnxruntime.InferenceSession(model.SerializeToString())
[got] = session.run(None, {"x": np.array([3], np.float32)})
print(f"got {got}, right an error")
sys.exit(got.shape != (1,))
