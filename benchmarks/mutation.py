"""How many mechanical faults in the reference's rules and kernels the suite catches.

    python benchmarks/mutation.py [--log FILE] [--match TEXT]

Each mutant runs in a fork of this process, on the items that reach its line, until one fails. Each
item is tried on the default engine, and on a plain one that takes the paths which that one skips.
`survivors.yaml` says why each survivor lives. The script prints those that it does not explain, and
fails if the suite catches less than 99% of the mutants that change a specified result.
"""

from __future__ import annotations

import argparse
import gc
import importlib
import importlib.util
import json
import multiprocessing
import resource
import signal
import sys
import time
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from multiprocessing.connection import Connection
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NamedTuple

import torch
from mutants import Mutant, mutants_of

from gradspec.case import Case, Variant
from gradspec.documents.document import Document
from gradspec.harness.judge import job_for, judge
from gradspec.results.scores import format_table
from gradspec.suite import load_suite
from gradspec.worker.observe import Host, observe

PACKAGE = "gradspec_reference"
MODULES = (
    *("autodiff.rules", "autodiff.network_rules", "autodiff.regions", "autodiff.transforms"),
    *("autodiff.optimizers", "autodiff.expansions", "autodiff.half_precision"),
    *("runtime.tensor_kernels", "runtime.network_kernels", "runtime.container_kernels"),
    *("runtime.control", "runtime.recomputation", "runtime.half_precision"),
)
SURVIVORS = Path(__file__).with_name("survivors.yaml")
GAP = "gap"
"""The class of the survivors that do change a specified result."""
TARGET = 0.99
MAX_MEMORY = 6 * 2**30
ENGINES = ("default", "plain")


@dataclass
class Item:
    case: Case
    variant: Variant
    engine: str
    seconds: float = 0.0
    reached: set[tuple[str, int]] = field(default_factory=set)
    """The modules and lines that it runs."""

    @property
    def id(self) -> str:
        return f"{self.case.name}[{self.variant.name}], {self.engine}"

    def status(self, hosts: dict[str, Host]) -> str:
        torch.manual_seed(0)
        seen = observe(hosts[self.engine], job_for(self.case, self.variant))
        return judge(self.case, self.variant, seen).status


class Outcome(NamedTuple):
    status: str
    """That of the first item to fail, "survived", or "invalid" if the engine cannot be imported."""
    item: str = ""


def source_file(module: str) -> str:
    spec = importlib.util.find_spec(f"{PACKAGE}.{module}")
    assert spec and spec.origin, f"the reference has no module {module}"
    return spec.origin


MODULE_OF_FILE = {source_file(module): module for module in MODULES}


@contextmanager
def tracing() -> Iterator[set[tuple[str, int]]]:
    """Collects the modules and lines that run inside functions."""
    reached: set[tuple[str, int]] = set()

    def trace(frame: FrameType, event: str, argument: object) -> Any:
        module = MODULE_OF_FILE.get(frame.f_code.co_filename)
        if module is None or frame.f_code.co_name == "<module>":
            return None
        reached.add((module, frame.f_lineno))
        return trace

    sys.settrace(trace)
    try:
        yield reached
    finally:
        sys.settrace(None)


def traced_items(cases: Sequence[Case]) -> list[Item]:
    """The items, with the lines that each reaches on the sound reference. The cheapest is first."""
    items = []
    for case in cases:
        variants = {variant.name: variant for variant in case.variants}
        if "f64" in variants:  # It shows what its f32 twin does, which halves a survivor's time.
            variants.pop("f32", None)
        items += [
            Item(case, variant, engine) for variant in variants.values() for engine in ENGINES
        ]
    with tracing() as on_import:
        hosts = fresh_hosts()
    for item in items:
        started = time.process_time()
        with tracing() as reached:
            status = item.status(hosts)
        item.seconds = time.process_time() - started
        # A function that builds a table runs on import alone, and yet bears on every item.
        item.reached = reached | on_import
        if status != "passed":
            raise SystemExit(f"{item.id} is {status} on the reference as it is")
    return sorted(items, key=lambda item: item.seconds)


@cache
def sound_code(file: str) -> CodeType:
    return compile(Path(file).read_text("utf-8"), file, "exec")


def loaded_files() -> dict[str, str]:
    """The file of each module of the reference."""
    ours = (name for name in sys.modules if name.partition(".")[0] == PACKAGE)
    return {name: str(sys.modules[name].__file__) for name in ours}


class Importer(SourceFileLoader):
    """Finds one module of the reference, and loads the code that it is given for it."""

    def __init__(self, name: str, file: str, code: CodeType) -> None:
        super().__init__(name, file)
        self.code = code

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return importlib.util.spec_from_loader(name, self) if name == self.name else None

    def get_code(self, name: str) -> CodeType:
        return self.code


def leave_host(plan: Any) -> None:
    """The pass that makes the CPU run what is written for other devices, such as integer matmul."""
    plan.on_host = False


def fresh_hosts(mutant: Mutant | None = None) -> dict[str, Host]:
    """Imports the reference anew, since its tables are built on import."""
    for name, file in loaded_files().items():
        if mutant and name == f"{PACKAGE}.{mutant.module}":
            code = mutant.compile(file)
        else:
            code = sound_code(file)
        sys.meta_path.insert(0, Importer(name, file, code))
        del sys.modules[name]
    reference = importlib.import_module(f"{PACKAGE}.backend").Reference
    plain = reference(optimize=False)
    plain.engine = replace(plain.engine, passes=(leave_host, *plain.engine.passes))
    hosts = {engine: Host() for engine in ENGINES}
    hosts["default"].backend, hosts["plain"].backend = reference(), plain
    return hosts


def _run_in_fork(mutant: Mutant, items: Sequence[Item], parent: Connection) -> None:
    """Before each item it sends the outcome that holds if it sends no other."""
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    warnings.simplefilter("ignore")
    try:
        hosts = fresh_hosts(mutant)
    except Exception:
        parent.send(Outcome("invalid"))
        return
    for item in items:
        parent.send(Outcome("crashed or hung", item.id))
        # The limit is on processor time, so that a busy machine kills no mutant.
        signal.setitimer(signal.ITIMER_PROF, 2 + 10 * item.seconds)
        if (status := item.status(hosts)) != "passed":
            parent.send(Outcome(status, item.id))
            return
    parent.send(Outcome("survived"))


def run_mutant(mutant: Mutant, items: Sequence[Item]) -> Outcome:
    if mutant.lines is not None:
        lines = {(mutant.module, line) for line in mutant.lines}
        items = [item for item in items if not lines.isdisjoint(item.reached)]
    receiver, sender = multiprocessing.Pipe(duplex=False)
    fork = multiprocessing.get_context("fork").Process(
        target=_run_in_fork, args=(mutant, items, sender)
    )
    fork.start()
    sender.close()
    outcome = Outcome("invalid")
    with receiver:
        try:
            while True:
                outcome = receiver.recv()
        except EOFError:
            fork.join()
    return outcome


def run_all(mutants: Sequence[Mutant]) -> Iterator[tuple[Mutant, Outcome]]:
    torch.set_num_threads(1)  # A pool of threads does not survive a fork.
    items = traced_items(load_suite())
    by_id = {item.id: item for item in items}
    for file in loaded_files().values():
        sound_code(file)  # Compiled once, before the forks.
    gc.freeze()
    for mutant in mutants:
        outcome = run_mutant(mutant, items)
        if outcome.item:  # What caught one mutant is likely to catch its neighbour.
            items = [by_id[outcome.item], *(item for item in items if item.id != outcome.item)]
        yield mutant, outcome


def all_mutants() -> list[Mutant]:
    sources = {module: Path(source_file(module)).read_text("utf-8") for module in MODULES}
    return [mutant for module, source in sources.items() for mutant in mutants_of(module, source)]


def key(mutant: Mutant) -> str:
    return f"{mutant.module.rpartition('.')[2]}.{mutant.name}"


def explained_survivors() -> dict[str, str]:
    """The class of each survivor that has a reason."""
    classes = Document.read(SURVIVORS).data
    return {
        name: kind
        for kind, reasons in classes.items()
        for names in reasons.values()
        for name in names
    }


def report(outcomes: dict[str, Outcome], explained: dict[str, str]) -> float:
    """Prints the counts and what needs a look, and gives the score."""
    counts: Counter[str] = Counter()
    caught = missed = 0
    for name, (status, item) in outcomes.items():
        if status == "invalid":
            counts["cannot be imported"] += 1
        elif status != "survived":
            caught += 1
            counts[f"caught: {status}"] += 1
            if name in explained:
                print(f"listed, but caught by {item}: {name}")
        elif name in explained:
            missed += explained[name] == GAP
            counts[f"survived: {explained[name]}"] += 1
        else:
            missed += 1
            counts["survived: not explained"] += 1
            print(f"survived: {name}")
    rows = [(kind, f"{count:,}") for kind, count in sorted(counts.items())]
    print(*format_table(("mutants", f"{len(outcomes):,}"), rows), sep="\n")
    score = caught / (caught + missed) if caught else 0.0
    print(
        f"caught {caught:,} of the {caught + missed:,} that change a specified result: {score:.1%}"
    )
    return score


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--log",
        type=Path,
        help="a file of outcomes to add to; what it shows as caught, or as an explained survivor, "
        "is not run again",
    )
    parser.add_argument("--match", default="", help="run only the mutants whose names hold this")
    args = parser.parse_args()
    explained = explained_survivors()
    mutants = {key(mutant): mutant for mutant in all_mutants()}
    for name in explained.keys() - mutants.keys():
        print(f"listed, but no longer a mutant: {name}")
    mutants = {name: mutant for name, mutant in mutants.items() if args.match in name}

    outcomes: dict[str, Outcome] = {}
    if args.log and args.log.exists():
        for name, *fields in map(json.loads, args.log.read_text("utf-8").splitlines()):
            outcome = Outcome(*fields)
            if name in mutants and (outcome.status != "survived" or name in explained):
                outcomes[name] = outcome
    for mutant, outcome in run_all([m for name, m in mutants.items() if name not in outcomes]):
        outcomes[key(mutant)] = outcome
        if args.log:
            with args.log.open("a", encoding="utf-8") as log:
                print(json.dumps([key(mutant), *outcome]), file=log)
    return 0 if report(outcomes, explained) >= TARGET else 1


if __name__ == "__main__":
    raise SystemExit(main())
