"""Building the gradient of nested loops that capture a TensorArray waits on a lock for ever."""

import multiprocessing
import sys
import time
from pathlib import Path

import tensorflow as tf


def repeat(trips, body, start):
    return tf.while_loop(lambda i, _: i < trips, lambda i, y: (i + 1, body(y)), (0, start))[1]


@tf.function(autograph=False)
def derivative(x):
    options = {"dynamic_size": True, "clear_after_read": False, "element_shape": []}
    array = tf.TensorArray(tf.float32, size=0, **options).write(0, x)

    def trip(y):
        y = repeat(1, lambda y: y * tf.stop_gradient(array.read(0)), y)
        return y + tf.reduce_sum(array.write(0, y).stack())

    return tf.gradients(repeat(2, trip, x), x)[0]


def is_asleep(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "S"


child = multiprocessing.get_context("fork").Process(target=lambda: derivative(tf.constant(3.0)))
child.start()
naps = 0
while child.is_alive() and naps < 50:  # A slow machine keeps it runnable; only a wait does not.
    naps = naps + 1 if is_asleep(child.pid) else 0
    time.sleep(0.1)
hangs = child.is_alive()
child.kill()
print(f"got {'a deadlock' if hangs else 'an end'}, right 36.0")
sys.exit(not hangs)
