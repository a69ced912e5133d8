"""What the flags ask for, checked."""

from __future__ import annotations

import os
import shlex
from argparse import Namespace
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from gradspec.casefile.files import SUFFIXES
from gradspec.harness.runner import SPEC_FLAGS, BackendSpec
from pytest_gradspec.flags import DEFAULT_RERUNS

NO_EXPECTATIONS = "none"


def backend_spec(arguments: Namespace, prefix: str = "", *, name: str = "") -> BackendSpec:
    """The backend that the values of `flags.BACKEND_FLAGS` describe."""
    given = {key: value for key in SPEC_FLAGS if (value := getattr(arguments, prefix + key))}
    options = dict(getattr(arguments, prefix + "option") or ())
    return BackendSpec(name or getattr(arguments, prefix + "backend"), options=options, **given)


@dataclass(frozen=True)
class Settings:
    spec: BackendSpec
    reruns: int
    expectations: str | None
    """The value of the flag, as it was typed."""
    update: bool
    nest: bool
    debugs: bool
    json: Path | None
    html: Path | None
    shard: tuple[int, int] | None
    sample: int
    rules: tuple[str, ...]
    features: tuple[str, ...]

    @staticmethod
    def of(config: pytest.Config) -> Settings:
        option = config.option
        spec = backend_spec(option, "gradspec_")
        if debugs := config.getoption("usepdb", False):
            spec = replace(spec, isolation="none")
        return Settings(
            spec,
            reruns=DEFAULT_RERUNS if option.gradspec_reruns is None else option.gradspec_reruns,
            expectations=option.gradspec_expectations,
            update=option.gradspec_update,
            nest=option.gradspec_nest,
            debugs=debugs,
            json=_output_path(config, "json"),
            html=_output_path(config, "html"),
            shard=option.gradspec_shard,
            sample=option.gradspec_sample or 1,
            rules=tuple(option.gradspec_rule or ()),
            features=tuple(option.gradspec_feature or ()),
        )

    def refuse_conflicts(self) -> None:
        if self.update and self.expectations == NO_EXPECTATIONS:
            raise pytest.UsageError("--gradspec-update needs an expectations file to write")
        if self.update and self.nest:
            raise pytest.UsageError("--gradspec-update records plain runs; drop --gradspec-nest")
        if self.debugs and self.spec.python:
            raise pytest.UsageError(_how_to_debug(self.spec))


def _how_to_debug(spec: BackendSpec) -> str:
    python = shlex.quote(str(spec.python))
    flags = shlex.join(replace(spec, isolation="worker").command_arguments())
    return (
        f"--pdb needs the engine in pytest's own process, but it runs in {python}.\n"
        "Write the failure as a script in the engine's API, and debug that with pdb or gdb:\n"
        f"    gradspec repro ID {flags} --out bug.py\n"
        f"    {python} -m pdb bug.py\n"
        "Or install gradspec beside the engine, and drop --gradspec-python:\n"
        f"    {python} -m pytest {shlex.quote(f'--backend={spec.name}')} --pdb ID"
    )


def _output_path(config: pytest.Config, flag: str) -> Path | None:
    """A flag whose value was forgotten takes the next argument, which must not be overwritten."""
    if not (text := config.getoption(f"gradspec_{flag}")):
        return None
    path = user_path(config, text)
    if path.suffix.lower() in (*SUFFIXES, ".py") and path.exists():
        raise pytest.UsageError(
            f"--gradspec-{flag} would overwrite {text}; give it a file to write"
        )
    return path


def user_path(config: pytest.Config, text: str) -> Path:
    """Absolute, with `..` folded as pytest folds it. A shell expands no `~` after an `=`."""
    expanded = os.path.expanduser(text)  # noqa: PTH111 (Path's raises if there is no such user.)
    return Path(os.path.normpath(config.invocation_params.dir / expanded))


def is_xdist_worker(config: pytest.Config) -> bool:
    return hasattr(config, "workerinput")


def is_idle(config: pytest.Config) -> bool:
    """Whether the run executes no item, and so must leave the files of an earlier one."""
    return bool(config.option.collectonly or config.getoption("setuponly", False))
