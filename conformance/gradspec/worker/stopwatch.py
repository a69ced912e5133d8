"""The worker's side of a benchmark. The executable that was checked is the one that is timed."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from gradspec.backend import Backend, Executable, Feed
from gradspec.ir.program import Program
from gradspec.ir.types import Array
from gradspec.worker.job import Job, Observation, Observed, step_phase
from gradspec.worker.meters import MemoryGauge, Meter
from gradspec.worker.observe import Host, emulations_of, fresh_feed, observe, pick


class TimedBackend(Backend):
    """Wraps the real backend, and keeps its latest executable."""

    job: Job

    def __init__(self, inner: Backend) -> None:
        super().__init__(str(getattr(inner, "device", "cpu")))
        self.inner = inner
        self.latest: TimedExecutable | None = None

    def compile(self, program: Program) -> Executable:
        self.latest = None
        self.latest = TimedExecutable(self.inner, program, self.device)
        return self.latest


class TimedExecutable(Executable):
    def __init__(self, backend: Backend, program: Program, device: str) -> None:
        self.device = device
        self.memory = MemoryGauge()
        self.peak_device_memory = backend.peak_device_memory
        self.peak_device_memory()  # The next call covers this executable alone.
        meter = Meter(device)
        with meter.running():
            self.inner = backend.compile(program)
            self.inner.synchronize()
        self.build = meter.seconds()
        self.runs: list[float] = []
        self.outputs: Mapping[str, Array] = {}

    def run(self, feed: Feed, fetch: Sequence[str]) -> Mapping[str, Array]:
        meter = Meter(self.device)
        self.run_on(meter, feed, fetch)
        self.runs.append(meter.seconds())
        return self.outputs

    def run_on(self, meter: Meter, feed: Feed, fetch: Sequence[str]) -> None:
        with meter.running():
            self.outputs = self.inner.run(feed, fetch)
            self.inner.synchronize()

    def state(self) -> Mapping[str, Array]:
        return self.inner.state()

    def rewind(self, reader: str) -> None:
        self.inner.rewind(reader)

    def emulations(self) -> Mapping[str, str]:
        return emulations_of(self.inner)

    def dump(self) -> str:
        return self.inner.dump()


def load(host: Host, job: Job) -> Observation:
    """Like `observe`, but the executable stays for `repeat`."""
    if not isinstance(host.backend, TimedBackend):
        host.backend = TimedBackend(host.backend)
    host.backend.job = job
    return observe(host, job)


def repeat(host: Host, count: int) -> float:
    """The mean time of `count` more runs of the job's last step."""
    job, executable = _loaded(host)
    step, meter = job.steps[-1], Meter(executable.device)
    for _ in range(count):
        for reader in job.program.readers:
            executable.rewind(reader)
        executable.run_on(meter, fresh_feed(step.feed), list(step.fetch))
    return meter.seconds() / count


def report(host: Host) -> tuple[float, float, int | None, int | None, Mapping[str, Observed]]:
    """The build time, the first run's, the host's and the device's peak memory, and the outputs."""
    job, executable = _loaded(host)
    outputs = pick(executable.outputs, job.steps[-1].fetch, "run()")
    on_host, on_device = executable.memory.peak(), executable.peak_device_memory()
    return executable.build, executable.runs[0], on_host, on_device, outputs


def _loaded(host: Host) -> tuple[Job, TimedExecutable]:
    backend = host.backend
    if not isinstance(backend, TimedBackend) or backend.latest is None:
        raise RuntimeError("the worker that held the executable has ended")
    if host.phase != (phase := step_phase(len(backend.job.steps))):
        host.enter(phase)
    return backend.job, backend.latest


REQUESTS: dict[str, Callable[..., object]] = {"load": load, "repeat": repeat, "report": report}
