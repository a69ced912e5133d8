"""batch_norm computes no gradient for a scale that has no bias beside it."""

import paddle
import paddle.nn.functional as F
from _static import data, grad, report, run

x, scale = data("x", [[1], [3]]), data("scale", [2])
y = F.batch_norm(x, paddle.zeros([1]), paddle.ones([1]), scale, epsilon=0)
report(run(grad(y, scale)), fault=None, right=[4.0])
