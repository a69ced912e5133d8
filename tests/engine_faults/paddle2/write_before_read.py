"""A step that finds its reader empty still makes a write that stands before the read op."""

import numpy as np
import paddle
from _static import report, run

steps = paddle.static.create_global_var([], 0, "float32", persistable=True, name="steps")
paddle.assign(steps + 1, steps)
batch = paddle.static.data("batch", [1], "float32")
loader = paddle.base.io.DataLoader.from_generator([batch], 2, iterable=False)
loader.set_batch_generator(lambda: iter([]))
loader.start()
try:
    run(batch)
except paddle.base.core.EOFException:
    report(
        np.array(paddle.static.global_scope().find_var("steps").get_tensor()), fault=1.0, right=0.0
    )
else:
    raise SystemExit("an empty reader gave a batch")
