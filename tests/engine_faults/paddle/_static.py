"""The boilerplate of Paddle's static graph, for the scripts beside it."""

import multiprocessing
import signal
import sys

import numpy as np
import paddle

paddle.enable_static()
FEED = {}


def data(name, value, dtype="float32"):
    """An input, differentiable if it is a float, that `run` feeds with `value`."""
    FEED[name] = np.array(value, dtype)
    x = paddle.static.data(name, FEED[name].shape, dtype)
    x.stop_gradient = not dtype.startswith("float")
    return x


def grad(y, x, **options):
    """The gradient, or None."""
    return (paddle.static.gradients(y, x, **options) or [None])[0]


def repeat(trips, body, *carries):
    """A while_loop that counts trips. `body` maps the index and the carries to new carries."""
    if not paddle.framework.in_pir_mode():  # The legacy loop overwrites its initial values.
        carries = map(paddle.assign, carries)
    return paddle.static.nn.while_loop(
        lambda i, *_: i < trips,
        lambda i, *carries: [i + 1, *body(i, *carries)],
        [paddle.zeros([], "int64"), *carries],
    )[1:]


def run(value):
    if value is None:
        return None
    executor = paddle.static.Executor()
    executor.run(paddle.static.default_startup_program())
    (array,) = executor.run(feed=FEED, fetch_list=[value])
    return None if array is None else array.tolist()


def exit_code(function, seconds=60):
    """How a child process that calls `function` ends: -N for signal N, None if it does not."""
    child = multiprocessing.get_context("fork").Process(target=function)
    child.start()
    child.join(seconds)
    code = child.exitcode
    child.kill()
    return code


def outcome(function, seconds=60):
    """What `function` returns in a child process, or the class of its error, or how it ended."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def answer():
        try:
            sender.send(function())
        except Exception as error:
            sender.send(type(error).__name__)

    code = exit_code(answer, seconds)
    if receiver.poll():
        return receiver.recv()
    return "no end" if code is None else signal.Signals(-code).name


def alone(function):
    """What `function` computes in a program of its own."""
    FEED.clear()
    with paddle.static.program_guard(paddle.static.Program(), paddle.static.Program()):
        return run(function())


def report(got, *, fault, right):
    """Exit with an error unless `got` is still the faulty result, or one of a set of them."""
    print(f"got {got}, right {right}")
    if str(got) not in map(str, fault if isinstance(fault, set) else [fault]):
        sys.exit(f"no longer gives {fault}")
