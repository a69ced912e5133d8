"""Writes a folder for each item, and says what was left out."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from gradspec import Unsupported
from gradspec.case import DEFAULT_TOLERANCES, Case, Tolerance, Variant
from gradspec.errors import ERROR_KINDS
from gradspec.harness.compare import type_of
from gradspec.harness.judge import job_for
from gradspec_tools.export.data_sets import DataSet, data_sets
from gradspec_tools.export.formats import Format
from gradspec_tools.oracle.runs import is_random

MAX_NAME = 200
EXPECTS_ERROR = "it expects an error"
REFUSALS: tuple[type[Exception], ...] = (Unsupported, *ERROR_KINDS.values())


@dataclass
class Export:
    format: Format
    out: Path
    tests: list[Path] = field(default_factory=list)
    left_out: list[tuple[str, str]] = field(default_factory=list)
    """An item or one of its steps, and the reason."""

    def add(self, case: Case) -> None:
        for variant in case.variants:
            item = f"{case.name}[{variant.name}]"
            try:
                self._add(case, variant)
            except REFUSALS as error:
                self.left_out.append((item, str(error)))
            else:
                numbers = (k for k, step in enumerate(variant.steps, 1) if step.raises)
                self.left_out += [(f"{item} step {k}", EXPECTS_ERROR) for k in numbers]

    def _add(self, case: Case, variant: Variant) -> None:
        if variant.ops:
            raise Unsupported("it counts the ops of an autodiff")
        if case.raises or all(step.raises for step in variant.steps):
            raise Unsupported(EXPECTS_ERROR)
        if is_random(job_for(case, variant)):
            raise Unsupported("it draws a random mask")
        name = "_".join(["test", re.sub("[^A-Za-z0-9]", "_", case.name)[:MAX_NAME], variant.name])
        if (self.out / name).exists():
            raise Unsupported("an earlier case has taken the name of its folder")
        # Where shapes are static, a step that is fed other shapes needs a model of its own.
        found = data_sets(case, variant, self.format)
        for k, (_, run) in enumerate(groupby(found, lambda data_set: data_set.model)):
            steps = list(run)
            self._write(self.out / (f"{name}_step{steps[0].step}" if k else name), case, steps)

    def _write(self, folder: Path, case: Case, steps: Sequence[DataSet]) -> None:
        layout = self.format.layout
        folder.mkdir()
        layout.write_model(folder, steps[0].model)
        for k, data_set in enumerate(steps):
            layout.write_tensors(folder, k, "input", data_set.inputs)
            layout.write_tensors(folder, k, "output", list(data_set.outputs.values()))
        facts = {
            **(case.tolerance or _loosest_tolerance(steps[0]))._asdict(),
            "about": case.about,
            "rules": case.rules,
            "outputs": list(steps[0].outputs),
        }
        (folder / "data.json").write_text(json.dumps(facts, indent=2) + "\n", encoding="utf-8")
        self.tests.append(folder)


def _loosest_tolerance(data_set: DataSet) -> Tolerance:
    """The layout has one tolerance for all outputs. Integers alone get none."""
    dtypes = {type_of(output).dtype for output in data_set.outputs.values()}
    floats = [tolerance for dtype, tolerance in DEFAULT_TOLERANCES.items() if dtype in dtypes]
    return max(floats, default=Tolerance(0.0, 0.0))
