"""Runs that are made up, for the tests of comparisons and reports."""

from datetime import UTC, datetime, timedelta

from gradspec.results.records import (
    BackendRecord,
    Benchmark,
    Environment,
    Estimate,
    Figures,
    Result,
    Run,
    SuiteRecord,
    write_results,
)
from gradspec_reports.history import Entry

FIRST_NIGHT = datetime(2026, 1, 1, tzinfo=UTC)


def result(name, status="passed", **fields):
    usual = {"id": f"mine.yaml::{name}[f32]", "variant": "f32", "area": "mine", "digest": "a"}
    return Result(name=name, status=status, **usual | fields)


def timed(ratio, *, name="loop", width=0.02, **fields):
    def estimate(value):
        return Estimate(value=value, low=value / (1 + width), high=value * (1 + width))

    def figures(step):
        return Figures(build=0.5, first_run=0.02, step=estimate(step), peak_memory=3 * 2**20)

    ours, theirs = figures(ratio / 1000), figures(1 / 1000)
    benchmark = Benchmark(figures=ours, rounds=9, ratio=estimate(ratio), baseline=theirs)
    return result(name, benchmark=benchmark, **fields)


def made_run(*results, night=0, name="engine", version="1", cpu="Fast 1", **fields):
    usual = {
        "complete": True,
        "backend": BackendRecord(name=name, version=version),
        "environment": Environment(cpu=cpu, cores=2, python="3.11"),
        "suite": SuiteRecord(version=1, hash="0123456789"),
        "started": FIRST_NIGHT + timedelta(days=night),
        "selected": len(results),
    }
    if any(each.benchmark for each in results):
        usual |= {"kind": "benchmarks", "baseline": BackendRecord(name="base")}
    return Run(results=results, **usual | fields)


def entries(*runs):
    return [Entry.of(run.backend.name, run) for run in runs]


def saved(run, path):
    write_results(run, path)
    return str(path)
