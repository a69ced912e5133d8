"""The oneDNN kernels, which are the default on some CPUs, mishandle an empty batch."""

import multiprocessing
import os
import signal
import sys

os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1"

import tensorflow as tf

graph = tf.function(autograph=False, input_signature=[tf.TensorSpec([None, None, None, 1])])
convolve = graph(lambda x: tf.nn.conv2d(x, tf.ones([2, 2, 1, 2]), 1, "VALID"))
pool_gradient = graph(lambda x: tf.gradients(tf.nn.max_pool2d(x, 2, 2, "VALID"), x)[0])

fork = multiprocessing.get_context("fork")
child = fork.Process(target=lambda: pool_gradient(tf.zeros([0, 2, 2, 1])))
child.start()
child.join()
shape = convolve(tf.zeros([0, 3, 3, 1])).shape.as_list()
print(f"max_pool2d's gradient: got exit code {child.exitcode}, right 0")
print(f"conv2d: got shape {shape}, right [0, 2, 2, 2]")
sys.exit(child.exitcode != -signal.SIGABRT or shape != [0, 3, 3, 1])
