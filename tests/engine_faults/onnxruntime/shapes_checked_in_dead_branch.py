"""Once one If is folded, a model is refused for the shapes in a branch that can never run."""

import sys

import numpy as np
import onnx
import onnxruntime

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 22]>
main (float[3] x, int64 n) => (float[3] y) {
    yes = Constant<value = bool {1}>()
    count = If(yes) <
        then_branch = nothing () => (int64 a) { a = Constant<value = int64 {0}>() },
        else_branch = something () => (int64 b) { b = Abs(n) }
    >
    y = If(yes) <
        then_branch = taken () => (float[3] c) { c = Neg(x) },
        else_branch = dead () => (float[3] d) {
            zero = Constant<value = int64 {0}>()
            one = Constant<value = int64 {1}>()
            positions = Range(zero, count, one)
            some = Gather(x, positions)
            product = Mul(x, some)
            foldable = Cast<to = 1>(one)
            d = Add(product, foldable)
        }
    >
}
""")
inputs = {"x": np.ones(3, np.float32), "n": np.array(3)}
plain = onnxruntime.SessionOptions()
plain.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
onnx.checker.check_model(model, full_check=True)
session = onnxruntime.InferenceSession(model.SerializeToString(), plain)
print("with no optimizations:", session.run(None, inputs))
try:
    onnxruntime.InferenceSession(model.SerializeToString())
except Exception as error:
    print(error)
    sys.exit("Incompatible dimensions" not in str(error))
sys.exit("the model was accepted")
