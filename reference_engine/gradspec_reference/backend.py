"""The engine behind the `Backend` interface."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from typing import Any, Self

import torch

from gradspec import Backend, Executable, Program, Unsupported
from gradspec.backend import Feed
from gradspec.errors import suggestion
from gradspec.ir.table import SIGNATURES
from gradspec.ir.types import Array
from gradspec.ir.verifier import verify
from gradspec.limits import MAX_PLACES
from gradspec.registry import import_module
from gradspec_reference.autodiff.expansions import COUNTED_AS
from gradspec_reference.autodiff.requests import Differentiator
from gradspec_reference.engine import ENGINE, Engine
from gradspec_reference.feeds import checked_arrays
from gradspec_reference.optimizing import optimized
from gradspec_reference.passes.plan import Plan
from gradspec_reference.ranks.group import TORCHRUN, Group, device_of_rank
from gradspec_reference.ranks.launcher import Launcher, OnRanks
from gradspec_reference.runtime.containers import Cell
from gradspec_reference.runtime.context import Context
from gradspec_reference.runtime.device import (
    missing_dtypes,
    open_device,
    synchronize,
    take_peak_memory,
    to_array,
    to_tensor,
    without_autograd,
)
from gradspec_reference.runtime.executor import Executor
from gradspec_reference.runtime.peers import ALONE, Collective, Peers


class Reference(Backend):
    """Options: `schedule` is "program", "hostile" or a seed; `verify=true` checks the IR after
    autodiff and after each pass; `optimize=false` leaves out the optimising passes; `import` names
    modules that register a torch device; `ranks` is a number of local processes, or "torchrun";
    `rank_timeout` is how long one waits for another."""

    engine: Engine = ENGINE
    _remake: Callable[..., Backend]

    def __new__(cls, *arguments: Any, **options: Any) -> Self:
        # Each local rank builds the same class from the same arguments, a subclass's included.
        self = super().__new__(cls)
        self._remake = partial(cls, *arguments, **options)
        return self

    def __init__(
        self,
        device: str = "cpu",
        schedule: str | int = "program",
        verify: str | bool = False,
        *,
        optimize: str | bool = True,
        ranks: str | int = 1,
        rank_timeout: str | float = 600,
        **options: str,
    ) -> None:
        super().__init__(device)
        for module in filter(None, options.pop("import", "").split(",")):
            import_module(module)
        for option in options:
            known = "schedule", "verify", "optimize", "import", "ranks", "rank_timeout"
            hint = suggestion(option, known)
            raise TypeError(f"the reference has no option '{option}'{hint}")
        self.schedule = _schedule(str(schedule))
        self.verifies = _boolean("verify", str(verify))
        self.optimizes = _boolean("optimize", str(optimize))
        self.version = f"{_own_version()}+torch{torch.__version__.partition('+')[0]}"
        timeout = _seconds("rank_timeout", str(rank_timeout))
        self.launcher: Launcher | None = None
        if ranks == TORCHRUN:
            self._open(device_of_rank(device))
            self.peers: Peers = Group(self.torch_device, timeout)
        elif (count := _rank_count(str(ranks))) > 1:
            self.launcher = Launcher(self._remake, count, timeout, compares=self.verifies)
            self.unsupported = self.launcher.team.unsupported
        else:
            self._open(device)
            self.peers = ALONE

    def _open(self, device: str) -> None:
        self.torch_device = open_device(device)
        self.unsupported = missing_dtypes(self.torch_device)

    def compile(self, program: Program) -> ReferenceExecutable | OnRanks:
        if self.launcher:
            return self.launcher.compile(program)
        for dtype, reason in self.unsupported.items():
            if dtype in program.features:
                raise Unsupported(reason)
        engine = optimized(self.engine) if self.optimizes else self.engine
        differentiator = Differentiator(engine.autodiff, program)
        plan = Plan(differentiator.run(), self.schedule, on_host=self.torch_device.type == "cpu")
        verified = None
        for run_pass in engine.passes:
            if self.verifies and plan.program is not verified:
                verify(verified := plan.program)
            run_pass(plan)
        context = Context(plan, self.torch_device, self.peers)
        executor = Executor(engine.kernels, context)
        return ReferenceExecutable(program, context, executor, differentiator.differentiated)

    def peak_device_memory(self) -> int | None:
        if self.launcher:
            return self.launcher.peak_device_memory()
        return take_peak_memory(self.torch_device)


class ReferenceExecutable(Executable):
    def __init__(
        self, program: Program, context: Context, executor: Executor, differentiated: Counter[str]
    ) -> None:
        self.program = program
        self.context = context
        self.executor = executor
        self.differentiated = differentiated
        device, states = context.device, context.plan.program.states
        self.cells = {name: Cell(to_tensor(s.initial, device)) for name, s in states.items()}
        self.homes = [context.home(value.type) for value in program.externals]
        outputs = context.plan.program.outputs.items()
        self.handed_over = {name for name, value in outputs if value in context.plan.handed_over}
        self.batches = {
            name: [to_tensor(batch, device) for batch in reader.batches]
            for name, reader in program.readers.items()
        }
        for name in self.batches:
            self.rewind(name)

    def run(self, feed: Feed, fetch: Sequence[str]) -> dict[str, Array]:
        with self.context.peers.step(), without_autograd(self.context.device):
            for name in fetch:
                _require_known("output", name, self.program.outputs)
            arrays = checked_arrays(self.program, feed)
            tensors = map(
                partial(to_tensor, borrowed=self.context.plan.borrows_feeds), arrays, self.homes
            )
            results = self.executor([*tensors, *self.cells.values()])
            outputs = dict(zip(self.program.output_names, results, strict=True))
            return {n: to_array(outputs[n], handed_over=n in self.handed_over) for n in fetch}

    def state(self) -> dict[str, Array]:
        return {name: to_array(self.cells[name].tensor) for name in self.program.states}

    def rewind(self, reader: str) -> None:
        _require_known("reader", reader, self.batches)
        self.context.readers[reader] = iter(self.batches[reader])

    def op_counts(self) -> dict[str, int]:
        counts = dict.fromkeys(SIGNATURES, 0)
        for name, count in self.differentiated.items():
            if (counted := COUNTED_AS.get(name, name)) in counts:
                counts[counted] += count
        return {f"{name}_grad": count for name, count in counts.items()}

    def synchronize(self) -> None:
        synchronize(self.context.device)

    def collectives(self) -> list[Collective]:
        """Those that this rank issued in its latest step."""
        return list(self.context.peers.issued)

    def dump(self) -> str:
        return str(self.context.plan.program)


def _require_known(what: str, name: str, known: Mapping[str, object]) -> None:
    if name not in known:
        raise ValueError(f"the program has no {what} '{name}'{suggestion(name, known)}")


def _schedule(text: str) -> str | int:
    if text.isdecimal():
        return int(text)
    if text not in ("program", "hostile"):
        raise ValueError(f"schedule must be program, hostile or a seed, not '{text}'")
    return text


def _rank_count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= MAX_PLACES:
        raise ValueError(f"ranks must be {TORCHRUN} or from 1 to {MAX_PLACES}, not '{text}'")
    return int(text)


def _seconds(option: str, text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not float(text):
        raise ValueError(f"{option} must be a positive number of seconds, not '{text}'")
    return float(text)


def _boolean(option: str, text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError(f"{option} must be true or false, not '{text}'")
    return text.lower() == "true"


def _own_version() -> str:
    try:
        return version("gradspec")
    except PackageNotFoundError:  # A worker in another interpreter sees our code alone.
        return "unknown"
