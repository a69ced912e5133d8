"""ReduceMax passes over a NaN that is not the first element. In float64 it does not."""

import sys

import numpy as np
import onnx
import onnxruntime

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 22]>
main (float[3] x) => (float y) { y = ReduceMax<keepdims = 0>(x) }
""")
onnx.checker.check_model(model, full_check=True)
session = onnxruntime.InferenceSession(model.SerializeToString())
[got] = session.run(None, {"x": np.array([1, np.nan, 2], np.float32)})
print(f"got {got}, right nan")
sys.exit(bool(np.isnan(got)))
