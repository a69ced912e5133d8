"""Another backend, made slower by a known factor: the regression that a benchmark must show."""

import time

import gradspec


class Slowed(gradspec.Backend):
    def __init__(self, device="cpu", inner="reference", factor="1.3", **options):
        super().__init__(device)
        self.inner = gradspec.load_backend(inner, device=device, **options)
        self.factor = float(factor)
        self.version = self.inner.version
        self.unsupported, self.emulated = self.inner.unsupported, self.inner.emulated

    def compile(self, program):
        return SlowedExecutable(self.inner.compile(program), self.factor)


class SlowedExecutable(gradspec.Executable):
    def __init__(self, inner, factor):
        self.inner, self.factor = inner, factor
        self.state, self.rewind, self.op_counts = inner.state, inner.rewind, inner.op_counts

    def run(self, feed, fetch):
        # By CPU time, so that the factor is the same on a busy machine.
        start = time.process_time()
        outputs = self.inner.run(feed, fetch)
        self.inner.synchronize()
        end = start + (time.process_time() - start) * self.factor
        while time.process_time() < end:
            pass
        return outputs
