"""Gates and updates of expectations, on results that are made up."""

import difflib
from datetime import UTC, datetime

from gradspec.expectations.file import ExpectationsFile
from gradspec.expectations.gate import Gate
from gradspec.expectations.update import updated_expectations
from gradspec.results.records import BackendRecord, Coverage, Result, Run, SuiteRecord

HEAD = "format: 1\nsuite: 1\n"
ENGINE = BackendRecord(
    name="e", version="3.3.1", device="cuda:0", unsupported={"while": "no loops"}
)


def result(key, status, **fields):
    name, variant = key.removesuffix("]").split("[")
    fields = {"phase": None if status == "passed" else "step 2", **fields}
    return Result(
        id=f"cases/loops/a.yaml::{key}", name=name, variant=variant, status=status, **fields
    )


def gate(text, backend=ENGINE):
    return Gate(ExpectationsFile.parse(text, "known.yaml"), backend)


def update(text, *results, scope=Coverage.SUITE, backend=ENGINE, suite=1):
    record, now = SuiteRecord(version=suite, hash=""), datetime.now(UTC)
    seen = Run(complete=True, backend=backend, suite=record, started=now, results=results)
    return updated_expectations(text, seen.model_copy(update={"coverage": scope}))


def changes(before, after):
    lines = difflib.ndiff(before.splitlines(), after.splitlines())
    return [" ".join(line.split()) for line in lines if line[0] in "+-"]
