"""What `recompute` saves in memory and costs in time, on a deep network. It needs Linux.

MALLOC_MMAP_THRESHOLD_=131072 python benchmarks/recompute.py

The variable makes glibc hand each freed tensor back, so resident memory is that of the live ones.
"""

import statistics
import textwrap
import time

import numpy as np

import gradspec
from gradspec.worker.meters import MemoryGauge

BLOCKS, LAYERS, BATCH, WIDTH, ROUNDS = 8, 8, 4096, 64, 7
FEED = {"x": np.random.RandomState(0).standard_normal((BATCH, WIDTH)).astype(np.float32)}

BLOCK = f"""\
for layer in unroll({LAYERS}):
    w = parameter(float[{WIDTH}, {WIDTH}], init=normal(block * {LAYERS} + layer, {WIDTH**-0.5}))
    h = tanh(h @ w)
"""


def network(block):
    source = f"""\
x = data(float[{BATCH}, {WIDTH}])
h = x
for block in unroll({BLOCKS}):
{textwrap.indent(block, "    ")}
minimize(mean(square(h)), sgd(0.1))
"""
    return gradspec.load_backend("reference").compile(gradspec.parse(source))


def measured(step):
    """The peak of resident memory in one step, above its level before, and the step's seconds."""
    gauge, start = MemoryGauge(), time.perf_counter()
    step.run(FEED, [])
    return gauge.peak(), time.perf_counter() - start


if __name__ == "__main__":
    plain, recomputing = map(network, (BLOCK, "with recompute():\n" + textwrap.indent(BLOCK, "  ")))
    rounds = np.array([[measured(plain), measured(recomputing)] for _ in range(ROUNDS + 1)][1:])
    for name, parameter in plain.state().items():
        np.testing.assert_array_equal(recomputing.state()[name], parameter)
    without, with_it = np.median(rounds[:, :, 0], axis=0) / 2**20
    print(f"peak memory  {with_it:.0f} MiB against {without:.0f} MiB")
    for name, ratios in zip(("memory", "time"), (rounds[:, 1] / rounds[:, 0]).T, strict=True):
        low, median, high = statistics.quantiles(ratios, n=4, method="inclusive")
        print(f"{name:13}{median:.2f}× ({low:.2f} to {high:.2f})")
