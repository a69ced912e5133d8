"""A NumPy engine that logs what is asked of it, and can go wrong after some runs."""

import os
from pathlib import Path

import numpy as np

from numpy_backend import MISCHIEF, Interpreter, Tiny


class Watched(Tiny):
    def __init__(self, label="", log=os.devnull, after="inf", then="", ballast="0", **options):
        super().__init__(**options)
        self.label, self.log = label, Path(log)
        self.after, self.then, self.ballast = float(after), then, int(ballast)

    def compile(self, program):
        return WatchedExecutable(program, self) if program.inputs else super().compile(program)

    def note(self, event):
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 0
        with self.log.open("a") as log:
            print(self.label, event, os.getpid(), cores, file=log)


class WatchedExecutable(Interpreter):
    def __init__(self, program, backend):
        super().__init__(program, backend.offset)
        self.backend, self.runs = backend, 0
        backend.note("compile")

    def run(self, feed, fetch):
        self.backend.note("run")
        self.runs += 1
        if self.runs == 1 and "# heavy" in self.program.source:
            np.ones(self.backend.ballast, np.uint8)
        if self.runs > self.backend.after:
            if self.backend.then == "drift":
                self.offset = 1
            else:
                MISCHIEF[self.backend.then]()
        outputs = super().run(feed, fetch)
        feed["x"][:] = 0  # The feed is the engine's to keep.
        return outputs

    def synchronize(self):
        self.backend.note("synchronize")
