"""Pow of int64 tensors is rounded to 53 bits."""

import sys

import numpy as np
import onnx
import onnxruntime

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 22]>
main (int64[1] base, int64[1] exponent) => (int64[1] y) { y = Pow(base, exponent) }
""")
onnx.checker.check_model(model, full_check=True)
session = onnxruntime.InferenceSession(model.SerializeToString())
[[got]] = session.run(None, {"base": np.array([3]), "exponent": np.array([35])})
print(f"got {got}, right {3**35}")
sys.exit(int(got) == 3**35)
