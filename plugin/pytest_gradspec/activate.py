"""Registers the parts of the plugin, once a backend is named.

Collection  arguments -> items                     where the items run
Execution   item -> result, attached to its report where the items run
Recorder    reports -> summary, files, exit status in the controller alone, under xdist
"""

from __future__ import annotations

from collections.abc import Callable

import pytest

from pytest_gradspec.benchmarks import BenchmarkCollection, BenchmarkExecution, BenchmarkRecorder
from pytest_gradspec.collection import Collection
from pytest_gradspec.execution import Execution
from pytest_gradspec.folding import Folding
from pytest_gradspec.html_report import HtmlReport
from pytest_gradspec.nest import NestSummary
from pytest_gradspec.nodes import CHECK
from pytest_gradspec.recorder import Recorder
from pytest_gradspec.settings import Settings, is_xdist_worker

Parts = tuple[Collection, Execution, Callable[[], Recorder]]


def activate(config: pytest.Config) -> None:
    settings = Settings.of(config)
    parts = _benchmark_parts if config.getoption("benchmark_only", False) else _conformance_parts
    if settings.html and not is_xdist_worker(config):
        config.pluginmanager.register(HtmlReport(config, settings.html), "gradspec-html")
    try:
        settings.refuse_conflicts()
        collection, execution, recorder = parts(config, settings)
    except pytest.UsageError as error:
        if not is_xdist_worker(config):
            Recorder(config, settings).record_refusal(error)
        raise
    config.stash[CHECK] = execution.check
    config.pluginmanager.register(collection, "gradspec-collection")
    config.pluginmanager.register(execution, "gradspec-execution")
    if not is_xdist_worker(config):
        config.pluginmanager.register(recording := recorder(), "gradspec-recorder")
        config.pluginmanager.register(Folding(recording), "gradspec-folding")
        config.pluginmanager.register(NestSummary(), "gradspec-nest")


def _conformance_parts(config: pytest.Config, settings: Settings) -> Parts:
    collection = Collection(config, settings)
    return collection, Execution(config, settings, collection), lambda: Recorder(config, settings)


def _benchmark_parts(config: pytest.Config, settings: Settings) -> Parts:
    collection = BenchmarkCollection(config, settings)
    execution = BenchmarkExecution(config, settings, collection)
    return collection, execution, lambda: BenchmarkRecorder(config, settings, execution)
