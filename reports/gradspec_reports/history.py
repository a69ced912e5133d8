"""Runs over time: the records that a nightly adds, and loose results files, read alike.

A record is a zip file that holds one night. Its small summary is all that trends need, so a year
of history opens without unpacking a single result.
"""

from __future__ import annotations

import io
import json
import lzma
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from pydantic import AwareDatetime, ValidationError

from gradspec.documents.storage import check_format, write_atomically
from gradspec.errors import LoadError
from gradspec.results import records
from gradspec.results.merge import join_shards
from gradspec.results.records import Estimate, Record, Run, read_results
from gradspec.results.scores import score, split_ops

FORMAT = 1
FOLDER = "history"
SUMMARY, RUNS = "summary.json", "runs.jsonl.xz"
RETIRED_AFTER = timedelta(days=7)


class Timing(Record):
    digest: str
    ratio: Estimate
    step: float
    baseline_step: float


class OpenFailure(Record):
    """A new failure that has been neither fixed nor listed."""

    id: str
    since: AwareDatetime
    selection: tuple[str, ...]
    """That of the latest run which had the item."""


class Summary(Record):
    label: str
    head: Run
    """The run, without its results."""
    passed: int
    total: int
    declined: int = 0
    """`passed`, `total` and `declined` count value items."""
    timings: dict[str, Timing]
    selectors: tuple[str, ...] = ()
    """The user's own arguments for pytest, in a nightly."""
    open_failures: dict[str, OpenFailure] | None = None
    """By item. None in older records and for loose results, where they must be worked out."""

    @property
    def selection(self) -> tuple[str, ...]:
        """Equal for runs that asked for the same items, as far as can be told."""
        return self.head.coverage, *self.selectors

    @staticmethod
    def of(label: str, run: Run, selectors: Sequence[str] = ()) -> Summary:
        values = score(split_ops(run.results)[0])
        timings = {
            result.key: Timing(
                digest=result.digest,
                ratio=timed.ratio,
                step=timed.figures.step.value,
                baseline_step=timed.baseline.step.value,
            )
            for result in run.results
            if (timed := result.benchmark) and timed.ratio and timed.baseline
            if timed.ratio.low > 0  # A step too short for the clock has no logarithm.
        }
        head = run.model_copy(update={"results": ()})
        return Summary(
            label=label,
            head=head,
            passed=values.passed,
            total=values.total,
            declined=values.counts["unsupported"],
            timings=timings,
            selectors=tuple(selectors),
        )


class Index(Record):
    format: int
    runs: tuple[Summary, ...]


@dataclass(frozen=True)
class Entry:
    summary: Summary
    load: Callable[[], Run]
    record: str | None = None
    """The name of the night's record, if it was read from one."""

    @staticmethod
    def of(label: str, run: Run, selectors: Sequence[str] = ()) -> Entry:
        return Entry(Summary.of(label, run, selectors), lambda: run)


class Series(NamedTuple):
    """The runs that are compared with each other."""

    label: str
    kind: str


@dataclass
class History:
    series: dict[Series, list[Entry]] = field(default_factory=dict)
    """Oldest first."""
    skipped: list[str] = field(default_factory=list)
    """What is wrong with each record that could not be read."""

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            key = Series(entry.summary.label, entry.summary.head.kind)
            self.series.setdefault(key, []).append(entry)

    def current(self) -> History:
        """Without the series that have stopped."""
        last = {key: entries[-1].summary.head.started for key, entries in self.series.items()}
        newest = max(last.values(), default=datetime.now(UTC))
        running = {k: v for k, v in self.series.items() if newest - last[k] <= RETIRED_AFTER}
        return History(running, self.skipped)

    def left_out(self) -> dict[Series, datetime]:
        """The series that the latest night did not run, each with the time of its last run."""
        last = {key: entries[-1] for key, entries in self.series.items()}
        latest = max((entry.record or "" for entry in last.values()), default="")
        return {
            key: entry.summary.head.started
            for key, entry in last.items()
            if entry.record and entry.record != latest
        }


def record_path(folder: Path, when: datetime | None = None) -> Path:
    """A new name in the history of the nightly folder. Names sort by time, and never clash."""
    stamp = f"{when or datetime.now(UTC):%Y-%m-%dT%H%M%S.%fZ}"
    return folder / FOLDER / f"{stamp}-{uuid.uuid4().hex[:6]}.zip"


def add_record(folder: Path, entries: Sequence[Entry], when: datetime | None = None) -> Path:
    path = record_path(folder, when)
    write_record(path, entries)
    return path


def write_record(path: Path, entries: Sequence[Entry]) -> None:
    """A night that is under way writes its record again with each run that it adds."""
    index = Index(format=FORMAT, runs=tuple(entry.summary for entry in entries))
    # The runs share one stream, because most of what the backends' results say is the same.
    runs = lzma.compress("\n".join(entry.load().model_dump_json() for entry in entries).encode())
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(SUMMARY, index.model_dump_json(), zipfile.ZIP_DEFLATED)
        archive.writestr(RUNS, runs)
    write_atomically(path, content.getvalue())


def read_record(path: Path) -> list[Entry]:
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                document = json.loads(archive.read(SUMMARY))
                check_format(document["format"], FORMAT, str(path))
                for summary in document["runs"]:
                    check_format(summary["head"]["format"], records.FORMAT, str(path))
                archive.read(RUNS)  # Reading it verifies its checksum.
            index = Index.model_validate(document)
        except LoadError:
            raise
        except _DAMAGE as error:
            raise _damaged(path, error) from None
    count = len(index.runs)
    return [
        Entry(summary, partial(_run, path, count, line), path.name)
        for line, summary in enumerate(index.runs)
    ]


def record_paths(folder: Path) -> list[Path]:
    """Oldest first, of a nightly's folder or the folder of records in it."""
    records = folder / FOLDER if (folder / FOLDER).is_dir() else folder
    return sorted(records.glob("*.zip"))


def read_history(folder: Path) -> History:
    history = History()
    for path in record_paths(folder):
        try:
            history.add(read_record(path))
        except (LoadError, OSError) as error:
            history.skipped.append(str(error))
    return history


def read_sources(paths: Sequence[Path]) -> History:
    """From nightly folders, records and results files, in any mixture."""
    history, loose = History(), {}
    for path in dict.fromkeys(paths):
        if path.is_dir():
            found = read_history(path).current()
            if not found.series:
                raise LoadError("; ".join(["it has no records", *found.skipped]), file=str(path))
            history.add(entry for entries in found.series.values() for entry in entries)
            history.skipped += found.skipped
        elif path.suffix == ".zip":
            history.add(read_record(path))
        else:
            loose[str(path)] = read_results(path)
    history.add(label_runs(join_shards(loose)))
    if len(paths) > 1:
        for entries in history.series.values():
            entries.sort(key=lambda entry: entry.summary.head.started)
    return history


def label_runs(runs: Sequence[Run]) -> list[Entry]:
    """A run goes by its backend's name, and by whatever tells it from a namesake."""
    aspects = [_aspects(run) for run in runs]
    entries = []
    for run, (name, *own) in zip(runs, aspects, strict=True):
        namesakes = [rest for other, *rest in aspects if other == name]
        telling = [text for i, text in enumerate(own) if any(n[i] != text for n in namesakes)]
        entries.append(Entry.of(" ".join(filter(None, [name, *telling])), run))
    return entries


def short_name(backend: str) -> str:
    """`Engine`, of `path/to/file.py:Engine`."""
    return backend.rpartition(":")[2]


def _aspects(run: Run) -> tuple[str, ...]:
    backend = run.backend
    options = " ".join(f"{key}={value}" for key, value in sorted(backend.options.items()))
    name = short_name(backend.name)
    return (
        name,
        backend.name.removesuffix(name).rstrip(":"),
        backend.version,
        backend.device,
        options,
    )


# zipfile reports a damaged header as whatever its reader trips over.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)


def _damaged(path: Path, error: Exception) -> LoadError:
    cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
    return LoadError(f"the record is damaged ({cause})", file=str(path))


@lru_cache(maxsize=4)
def _lines(path: Path, count: int) -> list[bytes]:
    """`count` is part of the cache's key, since the record of a night under way still grows."""
    with zipfile.ZipFile(path) as archive:
        return lzma.decompress(archive.read(RUNS)).split(b"\n")


@lru_cache(maxsize=48)
def _run(path: Path, count: int, line: int) -> Run:
    try:
        return Run.model_validate_json(_lines(path, count)[line])
    except _DAMAGE as error:
        raise _damaged(path, error) from None
