"""Writes the scoreboards of the README and docs/engines.md from results files.

    python tools/update_scores.py build/results/*.json

A row is named after its file, LABEL.json. Later runs of a few items, in LABEL.2.json and so on,
replace those items' results, so that a new case does not cost a whole run of a slow engine.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from generated import DOCS, fill, table

from gradspec.case import Case
from gradspec.results.records import LEVELS, BackendRecord, Result, read_results
from gradspec.results.scores import Score, by_area, by_level, score, split_ops
from gradspec.suite import load_suite

HEADLINES = {
    "jax": "JAX",
    "tensorflow": "TensorFlow",
    "torch": "torch, public control flow",
    "paddle": "Paddle",
    "onnxruntime": "ONNX Runtime",
    "openvino": "OpenVINO",
    "iree": "IREE",
}
"""The rows that the README shows, and what it calls them."""
VERDICTS = ("Bugs", "Documented limits", "Design choices")
"""The sections of an engine's page, each with a table that has a row for each cause."""


@dataclass(frozen=True)
class Row:
    label: str
    backend: BackendRecord
    values: Sequence[Result]
    ops: Sequence[Result]
    covers: str


def read_row(label: str, files: Sequence[Path], cases: Mapping[str, Case]) -> Row:
    runs = sorted(map(read_results, files), key=lambda run: run.started)
    backend = runs[0].backend
    for run in runs:
        is_alike = (run.backend.version, run.backend.options) == (backend.version, backend.options)
        if not (run.complete and is_alike):
            raise SystemExit(f"{label}: needs complete runs of one version, with the same options")
    latest = {result.key: result for run in runs for result in run.results}
    results = []
    for result in latest.values():
        if (case := cases.get(result.name)) is None:
            continue
        if case.digest != result.digest:
            raise SystemExit(f"{label}: {result.key} has changed since it was run")
        # A rule's level is no part of a case's digest, so it may have moved since the run.
        results.append(result.model_copy(update={"level": "strict" if case.is_strict else "core"}))
    return Row(label, backend, *split_ops(results), coverage(results, cases))


def coverage(results: Sequence[Result], cases: Mapping[str, Case]) -> str:
    ran = {(result.name, result.variant) for result in results}
    items = {(case.name, variant.name) for case in cases.values() for variant in case.variants}
    left_out = {variant for _, variant in items - ran}
    if not left_out:
        return "all"
    return "a sample" if "f32" in left_out else "all of f32"


def headline_table(rows: Mapping[str, Row]) -> Iterator[str]:
    def cells(name: str, row: Row) -> tuple[object, ...]:
        total = score(row.values)
        declined = total.counts["unsupported"]
        failed = total.total - total.passed - total.silently_wrong - declined
        helped = total.emulated + total.autodiff
        figures = total.silently_wrong, failed, declined, total.native, helped
        return f"{name} {row.backend.version}", items_cell(row), *(f"{n:,}" for n in figures)

    outcomes = "Silently wrong", "Other failures", "Unsupported", "Passed", "Passed with help"
    yield table(
        ("Engine", "Items", *outcomes),
        (cells(name, rows[label]) for label, name in HEADLINES.items()),
    )


def score_tables(rows: Mapping[str, Row]) -> Iterator[str]:
    levels = (f"{level} passed" for level in LEVELS)
    yield table(
        ("Label", "Runs", "Items", "Silently wrong: core", "strict", *levels, "`ops` passed"),
        map(level_cells, rows.values()),
    )
    yield "What became of the value items. `wrong` includes an expected error that did not come.\n"
    passes = "passed natively", "by emulation", "on a borrowed autodiff"
    statuses = "wrong", "error", "crashed", "timeout", "unsupported"
    yield table(("Label", *passes, *statuses), map(status_cells, rows.values()))
    yield "Value items passed in each area, for the rows that cover the whole suite.\n"
    whole = {label: by_area(row.values) for label, row in rows.items() if row.covers == "all"}
    yield table(
        ("Area", "Items", *(f"`{label}`" for label in whole)),
        (
            (area, first.total, *(scores[area].passed for scores in whole.values()))
            for area, first in next(iter(whole.values())).items()
        ),
    )


def items_cell(row: Row) -> str:
    return f"{len(row.values):,}" + ("" if row.covers == "all" else f" ({row.covers})")


def level_cells(row: Row) -> tuple[object, ...]:
    backend = row.backend
    options = (f"`{name}={value}`" for name, value in backend.options.items())
    runs = " ".join([backend.name, backend.version, *options])
    levels: list[Score] = [by_level(row.values).get(level, score([])) for level in LEVELS]
    passed = (f"{each.passed} of {each.total}" for each in (*levels, score(row.ops)))
    silent = (each.silently_wrong for each in levels)
    return f"`{row.label}`", runs, items_cell(row), *silent, *passed


def status_cells(row: Row) -> tuple[object, ...]:
    total = score(row.values)
    counts = total.counts
    failures = counts["wrong"], counts["error"], counts["crashed"], counts["timeout"]
    passes = total.native, total.emulated, total.autodiff
    return f"`{row.label}`", *passes, *failures, counts["unsupported"]


def verdict_table() -> Iterator[str]:
    def cells(page: Path) -> tuple[object, ...]:
        text = page.read_text("utf-8")
        title = text.partition("\n")[0].removeprefix("# ")
        return f"[{title}](engines/{page.name})", *(count_rows(text, name) for name in VERDICTS)

    yield table(("Engine", *VERDICTS), map(cells, sorted(DOCS.glob("engines/*.md"))))


def count_rows(page: str, heading: str) -> int:
    section = page.split(f"\n## {heading}\n")[1].partition("\n## ")[0]
    lines, rulers = (len(re.findall(start, section)) for start in (r"(?m)^\|", r"(?m)^\|:?--"))
    return lines - 2 * rulers  # Each table has a header and a ruler.


if __name__ == "__main__":
    suite = {case.name: case for case in load_suite()}
    by_label: dict[str, list[Path]] = {}
    for path in sorted(map(Path, sys.argv[1:]), key=lambda path: path.name.partition(".")[0]):
        by_label.setdefault(path.name.partition(".")[0], []).append(path)
    scored = {label: read_row(label, files, suite) for label, files in by_label.items()}
    fill(DOCS / "engines.md", scores=score_tables(scored), verdicts=verdict_table())
    fill(DOCS.parent / "README.md", scores=headline_table(scored))
