"""What the flags ask for, checked."""

from __future__ import annotations

import os
from argparse import Namespace
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from gradspec.harness.runner import SPEC_FLAGS, BackendSpec
from pytest_gradspec.flags import DEFAULT_RERUNS

NO_EXPECTATIONS = "none"


def backend_spec(arguments: Namespace, prefix: str = "", *, name: str = "") -> BackendSpec:
    """From the values of `flags.BACKEND_FLAGS`."""
    given = {key: value for key in SPEC_FLAGS if (value := getattr(arguments, prefix + key))}
    options = dict(getattr(arguments, prefix + "option") or ())
    return BackendSpec(name or getattr(arguments, prefix + "backend"), options=options, **given)


@dataclass(frozen=True)
class Settings:
    spec: BackendSpec
    reruns: int
    expectations: str | None
    """As typed."""
    update: bool
    nest: bool
    json: Path | None
    shard: tuple[int, int] | None
    rules: tuple[str, ...]
    features: tuple[str, ...]

    @staticmethod
    def of(config: pytest.Config) -> Settings:
        option = config.option
        spec = backend_spec(option, "gradspec_")
        if config.getoption("usepdb", False):
            spec = replace(spec, isolation="none")
        if option.gradspec_update and option.gradspec_expectations == NO_EXPECTATIONS:
            raise pytest.UsageError("--gradspec-update needs an expectations file to write")
        if option.gradspec_update and option.gradspec_nest:
            raise pytest.UsageError("--gradspec-update records plain runs; drop --gradspec-nest")
        return Settings(
            spec,
            reruns=DEFAULT_RERUNS if option.gradspec_reruns is None else option.gradspec_reruns,
            expectations=option.gradspec_expectations,
            update=option.gradspec_update,
            nest=option.gradspec_nest,
            json=user_path(config, option.gradspec_json) if option.gradspec_json else None,
            shard=option.gradspec_shard,
            rules=tuple(option.gradspec_rule or ()),
            features=tuple(option.gradspec_feature or ()),
        )


def user_path(config: pytest.Config, text: str) -> Path:
    """Absolute, with `..` folded as pytest folds it. A shell expands no `~` after an `=`."""
    expanded = os.path.expanduser(text)  # noqa: PTH111 (Path's raises if there is no such user.)
    return Path(os.path.normpath(config.invocation_params.dir / expanded))


def is_xdist_worker(config: pytest.Config) -> bool:
    return hasattr(config, "workerinput")
