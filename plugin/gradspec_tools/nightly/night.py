"""One night: every run, each stored as soon as it ends, and then the site."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

from filelock import FileLock

from gradspec.results.records import Run
from gradspec_reports.changes import Comparison, Kind, compare, speed_changes
from gradspec_reports.history import FOLDER, Entry, Series, read_history, record_path, write_record
from gradspec_reports.regressions import breakage, with_open_failures
from gradspec_reports.site import write_site
from gradspec_tools.nightly import runs
from gradspec_tools.nightly.config import Target


class Night:
    def __init__(self, folder: Path, progress: Callable[[str], None]) -> None:
        (folder / FOLDER).mkdir(parents=True, exist_ok=True)  # It fails now, not after the runs.
        self.folder, self.progress = folder, progress
        self.history = read_history(folder)
        self._record = record_path(folder)
        self._entries: list[Entry] = []

    def run(self, target: Target, kind: str) -> Comparison:
        """Run the suite or the benchmarks, and add the outcome to the night's record."""
        earlier = self.history.series.get(Series(target.label, kind), [])
        run = self._confirmed(target, runs.run_pytest(target, kind), earlier)
        entry = with_open_failures(earlier, Entry.of(target.label, run, target.selectors[kind]))
        self._entries.append(entry)
        write_record(self._record, self._entries)
        state = "broken" if breakage(entry.summary) else "done"
        self.progress(f"{target.label}, {kind}: {state} after {run.seconds:.0f} s")
        return compare([*earlier, entry])

    def publish(self) -> None:
        self.progress(f"added {self._record}")
        # Without the lock, the slower of two nights could leave the other out of the site.
        with FileLock(self.folder / ".lock"):
            self.progress(f"wrote {write_site(read_history(self.folder).current(), self.folder)}")

    def _confirmed(self, target: Target, run: Run, earlier: Sequence[Entry]) -> Run:
        """The run, with each workload that seems slower timed once more."""
        summaries = [entry.summary for entry in (*earlier, Entry.of(target.label, run))]
        suspects = [change.key for change in speed_changes(summaries) if change.kind is Kind.SLOWER]
        if not suspects:
            return run
        self.progress(f"{target.label}, {run.kind}: timing again {', '.join(suspects)}")
        return runs.time_again(target, run, suspects)
