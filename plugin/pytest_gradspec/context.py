"""What the process that runs the items tells the one that records them.

It travels as JSON on pytest's reports, which xdist carries from any machine.
"""

from __future__ import annotations

from gradspec.expectations.file import ExpectationsFile
from gradspec.expectations.gate import Coverage, Gate
from gradspec.results.records import BackendRecord, Environment, Record

RESULT = "gradspec_result"
CONTEXT = "gradspec_context"
"""On each process's first report."""
ERROR = "gradspec_error"
"""In an xdist worker's output: why it ran nothing."""
RERUNS = "gradspec_reruns"
"""In an xdist worker's input: its share of the run's reruns."""
EXPECTATIONS = "gradspec_expectations"
"""In an xdist worker's input, since a remote one does not have the file."""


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
