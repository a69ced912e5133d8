"""A tiny NumPy engine for the harness's tests, which misbehaves as the program tells it to.

A program's first line may be a comment such as `# segfault at run`.
"""

import ctypes
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import gradspec
from gradspec.ir.types import numpy_dtype

KERNELS = {"add": np.add, "multiply": np.multiply, "negative": np.negative}
LOUD = "\x1b[31mred\x1b]0;title\x07\x9b2J\x08"
poisoned = False


def hang_in_c():
    """Holds the interpreter's lock, so that no Python thread or signal handler can step in."""
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    if report := os.environ.get("HANGING_PIDS"):
        Path(report + ".tmp").write_text(f"{os.getpid()} {child.pid}")
        Path(report + ".tmp").rename(report)
    while True:
        ctypes.PyDLL(None).sleep(600)


def chatter():
    print("from Python")
    os.write(1, b"\xff\x00{not json" * 20_000)
    ctypes.CDLL(None).puts(b"\nfrom C")


def poison():
    global poisoned
    poisoned = True


def flood():
    while True:
        os.write(2, b"again and again\n" * 1000)


def fork_and_abort():
    if os.fork() == 0:
        time.sleep(600)
    os.abort()


def throw(error):
    raise error


MISCHIEF = {
    "segfault": lambda: (print("last words"), ctypes.string_at(0)),
    "abort": os.abort,
    "exit": lambda: sys.exit(0),
    "hang": hang_in_c,
    "flood": flood,
    "fork": fork_and_abort,
    "chatter": chatter,
    "poison": poison,
    "fragile": lambda: poisoned and os.abort(),
    "raise": lambda: throw(RuntimeError("kernel missing")),
    "attribute": lambda: throw(AttributeError(f"no attribute 'shape' at {hex(id(object()))}")),
    "memory": lambda: throw(MemoryError()),
    "loud_shout": lambda: (print(LOUD), throw(RuntimeError(LOUD))),
    "loud_decline": lambda: throw(gradspec.Unsupported(LOUD)),
    "panic": lambda: throw(GeneratorExit("not an Exception")),
    "decline": lambda: throw(gradspec.Unsupported("no such luck")),
    "no_gradient": lambda: throw(gradspec.NoGradient()),
    "end_of_data": lambda: throw(gradspec.EndOfData()),
}


def misbehave(program, moment):
    if found := re.match(rf"# (\w+) at {moment}", program.source):
        MISCHIEF[found[1]]()


class Tiny(gradspec.Backend):
    version = "1.2"

    def __init__(self, device="cpu", lacks="", emulates="", offset="0", bundled=None):
        super().__init__(device)
        self.unsupported = {name: "not built yet" for name in lacks.split(",") if name}
        self.emulated = {name: "done by the adapter" for name in emulates.split(",") if name}
        self.offset = float(offset)
        self.expectations = bundled

    def compile(self, program):
        misbehave(program, "compile")
        return Interpreter(program, self.offset)


class Interpreter(gradspec.Executable):
    def __init__(self, program, offset):
        self.program = program
        self.offset = offset

    def run(self, feed, fetch):
        misbehave(self.program, "run")
        values = {value: feed[name] for name, value in self.program.inputs.items()}
        for op in self.program.body.ops:
            if op.result.literal is not None:
                values[op.result] = np.asarray(op.result.literal, numpy_dtype(op.result.type.dtype))
            elif op.name in KERNELS:
                values[op.result] = KERNELS[op.name](*(values[v] for v in op.operands))
            else:
                raise gradspec.Unsupported(f"no kernel for {op.name}")
        outputs = {name: values[self.program.outputs[name]] for name in fetch}
        return {name: value + value.dtype.type(self.offset) for name, value in outputs.items()}

    def dump(self):
        return f"tiny graph of {len(self.program.body.ops)} ops"


class Wearing(Tiny):
    """Right in a fresh process, and not for long."""

    def __init__(self, how):
        super().__init__()
        self.how, self.runs = how, 0

    def compile(self, program):
        self.runs += 1
        if self.how == "segfault" and self.runs > 1:
            MISCHIEF["segfault"]()
        is_wrong = {"every_20th": self.runs % 20 == 0, "after_30": self.runs > 30}.get(self.how)
        return Interpreter(program, 1.0 if is_wrong else 0.0)


class Loud(Tiny):
    version = LOUD

    def __init__(self):
        super().__init__(device=LOUD)
        self.emulated = {"f32": LOUD}


class Zeros(gradspec.Backend, gradspec.Executable):
    def compile(self, program):
        self.types = {name: value.type for name, value in program.outputs.items()}
        return self

    def run(self, feed, fetch):
        return {n: np.zeros(self.types[n].shape, numpy_dtype(self.types[n].dtype)) for n in fetch}


class Declines(gradspec.Backend):
    def compile(self, program):
        raise gradspec.Unsupported("nothing works yet")


class BadStart(Tiny):
    """Misbehaves in start-up: always, or from the second time that it sees `marker`."""

    def __init__(self, how="raise", marker=None):
        super().__init__()
        if marker is None or Path(marker).exists():
            MISCHIEF[how]()
        Path(marker).touch()
