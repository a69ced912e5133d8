"""Registers the parts of the plugin, once a backend is named.

Collection  arguments -> items                     where the items run
Execution   item -> result, attached to its report where the items run
Recorder    reports -> summary, files, exit status in the controller alone, under xdist
"""

from __future__ import annotations

import pytest

from pytest_gradspec.collection import Collection
from pytest_gradspec.execution import Execution
from pytest_gradspec.nodes import CHECK
from pytest_gradspec.recorder import Recorder
from pytest_gradspec.settings import Settings, is_xdist_worker


def activate(config: pytest.Config) -> None:
    settings = Settings.of(config)
    collection = Collection(config, settings)
    execution = Execution(config, settings, collection)
    config.stash[CHECK] = execution.check
    config.pluginmanager.register(collection, "gradspec-collection")
    config.pluginmanager.register(execution, "gradspec-execution")
    if not is_xdist_worker(config):
        config.pluginmanager.register(Recorder(config, settings), "gradspec-recorder")
