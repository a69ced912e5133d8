"""The reference engine beside eager torch doing the same work: on one thread, in turns.

python benchmarks/reference.py [WORD...]   runs the rows whose name holds one of the words
"""

import gc
import statistics
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import psutil
import torch
from torch.nn import functional

import gradspec
from gradspec.worker.meters import MemoryGauge

torch.set_num_threads(1)

BACKEND = gradspec.load_backend("reference")
RANDOM = np.random.RandomState(0)
SMALL = {name: RANDOM.uniform(0.2, 0.9, (4, 4)).astype(np.float32) for name in ("x", "w")}
INPUTS = "x = data(float[4, 4])\nw = data(float[4, 4])\ny = x\n"


def runner(source, feed, fetch):
    step = BACKEND.compile(gradspec.parse(source, fetch))
    return lambda: list(step.run(feed, fetch).values())


def small_leaves():
    return [torch.tensor(array, requires_grad=True) for array in SMALL.values()]


def chain_source(ops):
    """Written out line by line, so that parsing is paid for in full."""
    return INPUTS + "y = tanh(y * w + x)\n" * (ops // 3) + "dx, dw = grad(y, [x, w])"


def chain(ops):
    return runner(chain_source(ops), SMALL, ["dx", "dw"])


def eager_chain(ops):
    x, w = small_leaves()
    y = x
    for _ in range(ops // 3):
        y = torch.tanh(y * w + x)
    return torch.autograd.grad(y.sum(), [x, w])


def loop(trips):
    source = f"i = 0\nwhile i < {trips}:\n  y, i = tanh(y * w + x), i + 1\ndx, dw = grad(y, [x, w])"
    return runner(INPUTS + source, SMALL, ["dx", "dw"])


def eager_loop(trips):
    x, w = small_leaves()
    y, i, limit, one = x, torch.tensor(0), torch.tensor(trips), torch.tensor(1)
    while i < limit:
        y, i = torch.tanh(y * w + x), i + one
    return torch.autograd.grad(y.sum(), [x, w])


def array_writes(writes):
    source = f"""a = array_write(array(float[4, 4]), 0, x)
for i in range({writes}):
    a = array_write(a, i + 1, tanh(array_read(a, i) * w + x))
dw = grad(array_stack(a), w)"""
    return runner(INPUTS + source, SMALL, ["dw"])


def many_gradients(count):
    source = f"x = data(float)\nfor i in unroll({count}):\n  x = x - 0.001 * grad(x * x, x)"
    return runner(source, {"x": np.float32(1)}, ["x"])()


def wide_gradients(batch=256, width=1024):
    """Every layer's gradient is computed, and the first one fetched."""
    x = RANDOM.standard_normal((batch, width)).astype(np.float32)
    lines = [f"x = data(float[{batch}, {width}])"]
    lines += [
        f"w{k} = parameter(float[{width}, {width}], init=normal({k}, 0.03))" for k in range(3)
    ]
    lines += ["g0, g1, g2 = grad(mean(square(tanh(tanh(x @ w0) @ w1) @ w2)), [w0, w1, w2])"]
    program = gradspec.parse("\n".join(lines), ["g0", "g1", "g2"])
    step = BACKEND.compile(program)
    w0, w1, w2 = (torch.tensor(s.initial, requires_grad=True) for s in program.states.values())

    def eager():
        loss = (((torch.from_numpy(x) @ w0).tanh() @ w1).tanh() @ w2).square().mean()
        return [torch.autograd.grad(loss, [w0, w1, w2])[0].numpy()]

    return lambda: list(step.run({"x": x}, ["g0"]).values()), eager


def training(shapes, logits, eager_logits, batch_shape):
    """One SGD step on each engine, from the same weights."""
    feed = {
        "x": RANDOM.standard_normal(batch_shape).astype(np.float32),
        "labels": RANDOM.randint(10, size=batch_shape[0]),
    }
    lines = [f"x = data(float{list(batch_shape)})", f"labels = data(i64[{batch_shape[0]}])"]
    lines += [f"w{k} = parameter(float{s}, init=normal({k}, 0.03))" for k, s in enumerate(shapes)]
    lines += [f"loss = mean(cross_entropy({logits}, labels))", "minimize(loss, sgd(0.001))"]
    source = "\n".join(lines)
    states = gradspec.parse(source).states.values()
    weights = [torch.tensor(state.initial, requires_grad=True) for state in states]
    x, labels = map(torch.from_numpy, feed.values())

    def eager():
        loss = functional.cross_entropy(eager_logits(x, *weights), labels)
        gradients = torch.autograd.grad(loss, weights)
        with torch.no_grad():
            for weight, gradient in zip(weights, gradients, strict=True):
                weight.sub_(gradient, alpha=0.001)
        return [loss.detach()]

    return runner(source, feed, ["loss"]), eager


def mlp(batch=256, width=1024):
    return training(
        [[width, width], [width], [width, width], [width], [width, 10]],
        "relu(relu(x @ w0 + w1) @ w2 + w3) @ w4",
        lambda x, w0, w1, w2, w3, w4: torch.relu(torch.relu(x @ w0 + w1) @ w2 + w3) @ w4,
        (batch, width),
    )


def convolutional():
    def eager_logits(x, w0, w1, w2):
        for w in w0, w1:
            x = functional.max_pool2d(torch.relu(functional.conv2d(x, w, padding=1)), 2)
        return x.reshape(32, -1) @ w2

    layer = "max_pool2d(relu(conv2d({}, {}, padding=1)), 2)".format
    logits = f"reshape({layer(layer('x', 'w0'), 'w1')}, [32, -1]) @ w2"
    shapes = [[16, 3, 3, 3], [32, 16, 3, 3], [2048, 10]]
    return training(shapes, logits, eager_logits, (32, 3, 32, 32))


def ratio(first, second, rounds):
    """The median, and the quartiles, of first's CPU time over second's within each round."""
    ratios = []
    for round_ in range(-1, rounds):
        seconds = {}
        for work in (first, second) if round_ % 2 else (second, first):
            start = time.process_time()
            work()
            seconds[work] = time.process_time() - start
        ratios.append(seconds[first] / seconds[second])
    low, median, high = statistics.quantiles(ratios[1:], n=4, method="inclusive")
    return f"{median:.2f}× ({low:.2f} to {high:.2f})"


def beside_eager(ours, eager, rounds):
    for mine, theirs in zip(ours(), eager(), strict=True):
        np.testing.assert_allclose(mine, theirs, rtol=1e-3, atol=1e-5)
    return ratio(ours, eager, rounds)


def growth(short, long):
    """Peak Python heap of the long work over the short one's, and what resident memory gained."""
    peaks, resident = [], []
    for work in short, short, long:
        gc.collect()
        tracemalloc.start()
        work()
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        resident.append(psutil.Process().memory_info().rss / 2**20)
    return f"heap peak {peaks[2] / peaks[1]:.2f}×, resident {resident[2] - resident[1]:+.1f} MiB"


def forward_loop(trips):
    source = f"""a = array_write(array(float[4, 4]), 0, x)
for i in range({trips}):
    a = array_write(a, 0, tanh(array_read(a, 0) * w + x))
y = array_read(a, 0)"""
    return runner(INPUTS + source, SMALL, ["y"])


def training_memory():
    step, _ = mlp(batch=32, width=256)

    def train(steps):
        for _ in range(steps):
            step()

    return growth(partial(train, 100), partial(train, 1000))


def memory_to_build_and_run(ops):
    gauge = MemoryGauge()
    chain(ops)()
    return f"{gauge.peak() / 1e6:.0f} MB"


class Row(NamedTuple):
    work: str
    target: str
    measure: Callable[[], str]


# The first row comes before any other can leave memory behind for it to reuse.
ROWS = [
    Row(
        "Peak memory to parse, build and run 50,000 ops and a `grad`, above the imports",
        "≤ 400 MB",
        lambda: memory_to_build_and_run(50_000),
    ),
    Row(
        "3,000 elementwise ops on 4×4 and their gradient, over eager",
        "≤ 0.8×",
        lambda: beside_eager(chain(3000), partial(eager_chain, 3000), 40),
    ),
    Row(
        "A `while` of 2,000 trips and its gradient, over eager",
        "≤ 1.0×",
        lambda: beside_eager(loop(2000), partial(eager_loop, 2000), 20),
    ),
    Row(
        "Gradients of three 1024-wide layers, fetching one of 4 MB, over eager",
        "≤ 1.03×",
        lambda: beside_eager(*wide_gradients(), 60),
    ),
    Row(
        "An MLP's step, batch 256, width 1024, over eager",
        "≤ 1.05×",
        lambda: beside_eager(*mlp(), 60),
    ),
    Row(
        "A step of two convolutions with pooling, batch 32, over eager",
        "≤ 1.05×",
        lambda: beside_eager(*convolutional(), 100),
    ),
    Row(
        "Parsing and building 10,000 ops, over one eager run of them",
        "≤ 30×",
        lambda: ratio(partial(chain, 10_000), partial(eager_chain, 10_000), 3),
    ),
    Row(
        "Building 50,000 ops, over 5,000",
        "≤ 13×",
        lambda: ratio(partial(chain, 50_000), partial(chain, 5000), 2),
    ),
    Row("Running 50,000 ops, over 5,000", "≤ 13×", lambda: ratio(chain(50_000), chain(5000), 9)),
    Row(
        "Building and running 3,000 `grad` ops, over 300",
        "≤ 13×",
        lambda: ratio(partial(many_gradients, 3000), partial(many_gradients, 300), 3),
    ),
    Row("20,000 trips, over 2,000", "≤ 13×", lambda: ratio(loop(20_000), loop(2000), 9)),
    Row(
        "20,000 array writes, each read back and differentiated, over 2,000",
        "≤ 13×",
        lambda: ratio(array_writes(20_000), array_writes(2000), 5),
    ),
    Row(
        "Memory of a forward loop of 100,000 trips, over 1,000",
        "Flat",
        lambda: growth(forward_loop(1000), forward_loop(100_000)),
    ),
    Row("Memory of 1,000 training steps, over 100", "Flat", training_memory),
]

if __name__ == "__main__":
    print(f"torch {torch.__version__}")
    for row in ROWS:
        if not sys.argv[1:] or any(word in row.work for word in sys.argv[1:]):
            print(f"{row.work}: {row.measure()}", flush=True)
