"""What the process that runs the items tells the one that records them.

It travels as JSON on pytest's reports, which xdist carries from any machine.
"""

from __future__ import annotations

from gradspec.expectations.file import ExpectationsFile
from gradspec.expectations.gate import Gate
from gradspec.results.records import BackendRecord, Coverage, Environment, Record

RESULT = "gradspec_result"
CONTEXT = "gradspec_context"
"""The attribute of each process's first report that holds its `Context`."""
ERROR = "gradspec_error"
"""The key of an xdist worker's output that says why it ran nothing."""
RERUNS = "gradspec_reruns"
"""The key of an xdist worker's input that holds its share of the run's reruns."""
EXPECTATIONS = "gradspec_expectations"
"""The key of an xdist worker's input that holds the file, which a remote worker lacks."""


class ExpectationsSource(Record):
    path: str
    text: str
    bundled: bool = False
    """It came with the backend, whose author has seen the shipped suite alone."""


class Context(Record):
    backend: BackendRecord
    environment: Environment
    expectations: ExpectationsSource | None
    coverage: Coverage
    selection: str | None

    def gate(self) -> Gate:
        source = self.expectations
        return Gate(
            ExpectationsFile.parse(source.text, source.path) if source else None, self.backend
        )
