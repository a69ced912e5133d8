"""Marks the results file as a benchmark run's, and sums it up in figures, not in scores."""

from __future__ import annotations

from typing import Any

import pytest

from gradspec.results.records import Result, Run
from gradspec.results.scores import format_table
from pytest_gradspec.benchmarks.execution import BenchmarkExecution
from pytest_gradspec.recorder import Recorder
from pytest_gradspec.settings import Settings

HEADER = (
    *("workload", "build ms", "first ms", "step ms", "peak MiB", "ratio", "95% interval"),
    *("device MiB", "per second"),
)


class BenchmarkRecorder(Recorder):
    def __init__(
        self, config: pytest.Config, settings: Settings, execution: BenchmarkExecution
    ) -> None:
        super().__init__(config, settings)
        self.execution = execution

    def _snapshot(self, *, complete: bool = False) -> Run:
        marks = {"kind": "benchmarks", "baseline": self.execution.baseline_record}
        return super()._snapshot(complete=complete).model_copy(update=marks)

    def _figures(self, run: Run, *, verbose: bool) -> list[str]:
        rows = [row for result in run.results if (row := _row(result))]
        lines = format_table(HEADER, rows) if rows else []
        if rows and (baseline := run.baseline):
            name = f"{baseline.name} {baseline.version} on {baseline.device}"
            lines.append(f"ratio: the step's time over that of {name}")
        for result in run.results:
            if result.benchmark is None:
                lines.append(f"{result.key}: no time: {result.outcome}: {result.headline}")
            elif run.baseline and result.benchmark.no_ratio:
                lines.append(f"{result.key}: no ratio: {result.benchmark.no_ratio}")
            if result.benchmark and result.emulations:
                lines.append(f"{result.key}: emulates {', '.join(result.emulations)}")
        return lines


def _row(result: Result) -> tuple[Any, ...] | None:
    if result.benchmark is None:
        return None
    figures, ratio = result.benchmark.figures, result.benchmark.ratio
    return (
        result.key,
        f"{figures.build * 1e3:.1f}",
        f"{figures.first_run * 1e3:.1f}",
        f"{figures.step.value * 1e3:.3f}",
        _mebibytes(figures.peak_memory),
        f"{ratio.value:.3f}" if ratio else "-",
        f"{ratio.low:.3f} to {ratio.high:.3f}" if ratio else "-",
        _mebibytes(figures.device_memory),
        ", ".join(f"{rate:,.1f} {unit}" for unit, rate in result.benchmark.throughput.items())
        or "-",
    )


def _mebibytes(size: int | None) -> str:
    return "-" if size is None else f"{size / 2**20:.1f}"
