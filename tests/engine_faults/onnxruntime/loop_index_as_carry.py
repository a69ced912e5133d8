"""The iteration number, yielded as a carry, goes on counting."""

import sys

import numpy as np
import onnx
import onnxruntime

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 22]>
main (int64 trips, int64 start) => (int64 last) {
    last = Loop(trips, "", start) <
        body = trip (int64 i, bool go, int64 carry) => (bool on, int64 i) { on = Identity(go) }
    >
}
""")
onnx.checker.check_model(model, full_check=True)
session = onnxruntime.InferenceSession(model.SerializeToString())
[got] = session.run(None, {"trips": np.array(3), "start": np.array(0)})
print(f"got {got}, right 2")
sys.exit(int(got) == 2)
