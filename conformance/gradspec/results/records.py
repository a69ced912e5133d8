"""The results file: everything that a report needs, so that it never loads a case."""

from __future__ import annotations

import json
from enum import StrEnum
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from pydantic import AwareDatetime, BaseModel, ConfigDict, ValidationError

from gradspec.documents.storage import check_format, write_atomically
from gradspec.errors import LoadError
from gradspec.text import option_text

FORMAT = 1

Status: TypeAlias = Literal["passed", "wrong", "error", "crashed", "timeout", "unsupported"]
STATUSES: tuple[Status, ...] = get_args(Status)

Level: TypeAlias = Literal["core", "strict"]
LEVELS: tuple[Level, ...] = get_args(Level)

MANNERS = {
    "type": "a wrong dtype or shape",
    "non-finite": "NaN or infinity for a number",
    "imprecise": "a value that is nearly right",
    "zeros": "zeros for a value",
    "value": "a wrong value",
    "no error": "no error where one is due",
    "other error": "another error than is due",
    "count": "a wrong op count",
}
"""The ways in which a result can be wrong."""

UNEXPLAINED = "Not yet explained."
ACCEPTED = "accepted by --gradspec-update"
"""What stands for the reason of a known failure until someone gives it one."""

AUTODIFF = "autodiff"
"""The emulation by which the reference engine differentiates a program for the backend."""


class Coverage(StrEnum):
    """How much a run selected, and so which entries of an expectations file it can speak for.

    The members are in order, the narrowest first.
    """

    ITEMS = "items"
    FILES = "files"
    """Every item of the files that it ran."""
    SUITE = "suite"
    """Every item of the shipped suite."""


class Record(BaseModel):
    """Unknown keys are ignored, so that a release can add one within a format."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class Difference(Record):
    """One difference. Tensors are text, cut to a readable size."""

    phase: str
    subject: str
    """Such as "fetch dx", "state w", "ops relu_grad" or "raises"."""
    summary: str
    expected: str
    actual: str
    manner: str = ""
    """One of `MANNERS`. Older files have none."""


class Raised(Record):
    """What the engine itself raised, before any adapter translated it; or what ended a worker."""

    type: str
    """An exception's class, or a signal's name."""
    site: str = ""
    """The innermost function of the engine or its adapter, as "module:function"."""
    gist: str = ""
    """The part of the message that is the same on any machine."""
    translated: bool = False
    """The adapter raised one of the language's errors, or `Unsupported`, in its place."""


class ToleranceOverride(Record):
    rtol: float
    atol: float
    reason: str


class Attempt(Record):
    status: Status
    phase: str | None = None
    message: str = ""
    symptom: str = ""


class Estimate(Record):
    """A figure, with an interval from this run's rounds. Runs differ by more than that."""

    value: float
    low: float
    high: float


class Figures(Record):
    """What a workload costs on one backend. Times are in seconds."""

    build: float
    first_run: float
    step: Estimate
    """One run, after warm-up."""
    peak_memory: int | None = None
    """Bytes of host memory beyond those of the started backend, if the system can tell."""
    device_memory: int | None = None
    """The most bytes in use on the device, if the backend can tell."""


class Benchmark(Record):
    figures: Figures
    rounds: int
    ratio: Estimate | None = None
    """The step's time over the baseline's, so more is slower."""
    baseline: Figures | None = None
    no_ratio: str | None = None
    """Why there is no ratio."""
    throughput: dict[str, float] = {}
    """Each unit of the case's `work`, per second."""


class Item(Record):
    """A case in one dtype, or its backward-op counts: all that expectations select by."""

    id: str
    name: str
    variant: str
    """A dtype, or "ops"."""
    digest: str = ""
    features: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """What expectations and history know it by, whichever file holds the case."""
        return f"{self.name}[{self.variant}]"


class Result(Item):
    """An item, and what became of it."""

    status: Status

    area: str = ""
    about: str = ""
    rules: tuple[str, ...] = ()
    level: Level | None = None
    """Strict if one of its rules is. Older files have none."""
    origin: str | None = None
    since: int = 1
    program: str = ""
    size: int | None = None
    """How many ops the program has. Older files have none."""

    phase: str | None = None
    """Where it first went wrong: "start-up", "compile", "op counts" or "step N"."""
    message: str = ""
    symptom: str = ""
    """How it failed, in words that hold on any machine. Older files have none."""
    feed: dict[str, str] = {}
    """What the step in `phase` was fed."""
    mismatches: tuple[Difference, ...] = ()
    suspects: tuple[str, ...] = ()
    """The features of the part of the program that computes the first wrong tensor."""
    raised: Raised | None = None
    frames: tuple[str, ...] = ()
    output: str = ""
    missing: tuple[str, ...] = ()
    """The keys of `Backend.unsupported` that declined it."""
    emulations: dict[str, str] = {}
    worst_error: float | None = None
    """The largest |actual - expected|, if anything was compared and it is finite."""
    seconds: float = 0.0
    alone: Attempt | None = None
    """What a rerun in a fresh worker gave. It explains the result, and never replaces it."""
    first_attempt: Attempt | None = None
    """In older files, where a rerun did replace the result: what happened before it."""
    benchmark: Benchmark | None = None
    """The figures of an item that passed in a benchmark run."""

    tolerance: ToleranceOverride | None = None
    known: str | None = None
    """The reason of the expectation that it met."""
    new: bool = False
    """The case is newer than the expectations file, so it does not gate."""
    unexpected: str | None = None
    """Why it fails the run, if it does."""
    rerun: str = ""

    @property
    def outcome(self) -> str:
        """Such as "passed" or "wrong in step 2"."""
        return self.status + (f" in {self.phase}" if self.phase else "")

    @property
    def headline(self) -> str:
        """The first line of the message."""
        return self.message.partition("\n")[0]

    @property
    def is_fault(self) -> bool:
        """Whether the engine neither passed nor declined the item, whatever was expected."""
        return self.status not in ("passed", "unsupported")

    @property
    def is_silently_wrong(self) -> bool:
        """Whether a step gave a wrong tensor, as opposed to a wrong error or a wrong count."""
        subject = self.mismatches[0].subject if self.mismatches else ""
        return subject.startswith(("fetch ", "state "))

    @property
    def otherwise_alone(self) -> str | None:
        """Such as "passes alone", if a rerun in a fresh worker went differently."""
        alone = self.alone
        if alone is None or (alone.status, alone.symptom) == (self.status, self.symptom):
            return None
        if alone.status == "passed":
            return "passes alone"
        return f"alone it is {alone.status}: {alone.symptom or alone.message}"

    def by_itself(self) -> Result:
        """The result with the outcome of its rerun in a fresh worker, if it had one."""
        return self.model_copy(update={**dict(self.alone), "alone": None}) if self.alone else self


class BackendRecord(Record):
    name: str
    version: str = "unknown"
    device: str = "cpu"
    """Where the backend says that it ran."""
    requested_device: str | None = None
    options: dict[str, str] = {}
    default_options: dict[str, str] = {}
    """The defaults of the options that the backend's constructor names."""
    unsupported: dict[str, str] = {}
    emulated: dict[str, str] = {}

    @property
    def named_device(self) -> str:
        """The device as the user knows it, which is what conditions in expectations go by."""
        return self.requested_device or self.device

    def option(self, name: str) -> str:
        """The value that was given, or else the default; empty if there is neither."""
        return option_text(self.options.get(name, self.default_options.get(name)))


class Environment(Record):
    """The machine and the interpreter that ran the backend."""

    gradspec: str = ""
    python: str = ""
    numpy: str = ""
    platform: str = ""
    machine: str = ""
    cpu: str = ""
    cores: int = 0
    memory_gib: float = 0.0
    accelerators: tuple[str, ...] = ()


class SuiteRecord(Record):
    version: int
    hash: str


class Run(Record):
    format: int = FORMAT
    complete: bool
    """Every selected item has a result."""
    error: str | None = None
    """Why the run could not take place, such as a backend that does not start."""
    kind: Literal["conformance", "benchmarks"] = "conformance"
    backend: BackendRecord
    baseline: BackendRecord | None = None
    """What a benchmark run's ratios are to."""
    environment: Environment = Environment()
    suite: SuiteRecord
    started: AwareDatetime
    seconds: float = 0.0
    selected: int = 0
    shard: tuple[int, int] | None = None
    selection: str | None = None
    """A hash of the items that a run's shards divide between them."""
    coverage: Coverage = Coverage.ITEMS
    """What its shards select together."""
    nested: bool = False
    """Items that passed were run again inside regions."""
    expectations: str | None = None
    """The path of the file that gated it."""
    results: tuple[Result, ...] = ()

    @property
    def seen(self) -> Coverage:
        """What these very results cover."""
        return self.coverage if self.complete and not self.shard else Coverage.ITEMS

    @property
    def succeeded(self) -> bool:
        """It is complete, something passed, and nothing was unexpected."""
        passed = any(result.status == "passed" for result in self.results)
        return self.complete and passed and not any(r.unexpected for r in self.results)


def write_results(run: Run, path: Path) -> None:
    """One result to a line, for grep and diff."""
    head = run.model_dump_json(indent=1, exclude={"results"}).removesuffix("\n}")
    lines = ",\n".join(f"  {result.model_dump_json()}" for result in run.results)
    write_atomically(path, f'{head},\n "results": [\n{lines}\n ]\n}}\n')


def read_results(path: Path) -> Run:
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise LoadError(f"not a results file: {error}", file=str(path)) from None
    if not isinstance(document, dict) or "format" not in document:
        raise LoadError("not a results file: it has no 'format'", file=str(path))
    check_format(document["format"], FORMAT, str(path))
    try:
        return Run.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise LoadError(f"not a results file: {place}: {first['msg']}", file=str(path)) from None
