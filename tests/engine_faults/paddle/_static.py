"""The boilerplate of Paddle's static graph, for the scripts beside it."""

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


def parameter(value, shape=(), dtype="float32"):
    """A parameter that `stored` reads after a run."""
    constant = paddle.nn.initializer.Constant(value)
    return paddle.static.create_parameter(list(shape), dtype, "w", default_initializer=constant)


def stored():
    return np.array(paddle.static.global_scope().find_var("w").get_tensor()).tolist()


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
