"""When a branch of an If lists one value twice, one of the two outputs is never written."""

import sys

import numpy as np
import onnx
import onnxruntime

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 22]>
main (float[2] x, bool p) => (float[2] a, float[2] b) {
    a, b = If(p) <
        then_branch = twice () => (float[2] u, float[2] u) { u = Neg(x) },
        else_branch = apart () => (float[2] v, float[2] w) { v = Abs(x)  w = Exp(x) }
    >
}
""")
onnx.checker.check_model(model, full_check=True)
session = onnxruntime.InferenceSession(model.SerializeToString())
x = np.array([15, 27], np.float32)
got = [y.tolist() for y in session.run(None, {"x": x, "p": np.array(True)})]
right = [(-x).tolist()] * 2
print(f"got {got}, right {right}")
sys.exit(got == right)
