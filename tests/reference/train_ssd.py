"""Trains the suite's SSD under torchrun. Each rank writes its losses and state to a file."""

import os
import sys

import numpy as np

import gradspec
from gradspec.suite import find_case

_, variant = find_case("cases/models/mobilenet_ssd.yaml::mobilenet_ssd_trains_in_parallel_do[f64]")
model = gradspec.load_backend("reference", ranks="torchrun").compile(variant.program)
losses = [model.run(step.feed, ["loss"])["loss"] for step in variant.steps]
issued = [collective.name for collective in model.collectives()]
np.savez(f"{sys.argv[1]}/{os.environ['RANK']}", losses=losses, issued=issued, **model.state())
