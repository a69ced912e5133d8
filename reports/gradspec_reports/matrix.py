"""The case × backend matrix, as the data that the page's script filters and shows."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from gradspec.results.records import Result, Run
from gradspec_reports.changes import Comparison
from gradspec_reports.history import Series
from gradspec_reports.regressions import by_key
from gradspec_reports.standings import named_causes
from gradspec_reports.units import moment

CASE_FIELDS = {"name", "area", "about", "rules", "level", "origin", "program"}
OUTCOME_FIELDS = {
    *("status", "phase", "message", "feed", "mismatches", "frames", "output"),
    *("emulations", "tolerance", "known", "new", "unexpected", "alone", "first_attempt"),
}


class Pool:
    """Stores equal values once. Most outcomes are one of a few."""

    def __init__(self) -> None:
        self.values: list[object] = []
        self._places: dict[str, int] = {}

    def place(self, value: object) -> int:
        place = self._places.setdefault(json.dumps(value), len(self.values))
        if place == len(self.values):
            self.values.append(value)
        return place


def matrix(
    runs: Mapping[Series, Run],
    comparisons: Sequence[Comparison],
    left_out: Mapping[Series, datetime],
) -> dict[str, Any]:
    """A row's cells, one per backend, are null or hold the places in `pool` of the case, the
    features, the outcome, the two halves of the rerun command, the cause, and what changed."""
    labels = list(dict.fromkeys(series.label for series in runs))
    changed = {
        (each.series, change.key): [change.kind.one, change.kind.tone]
        for each in comparisons
        for change in each.changes
    }
    pool = Pool()
    rows: dict[tuple[str, str], list[list[int] | None]] = {}
    for (label, kind), run in runs.items():
        causes = named_causes(run).items()
        cause_of = {result.id: name for name, cause in causes for result in cause.results}
        for key, result in by_key(run).items():
            change = changed.get((Series(label, kind), key))
            parts = (*_parts(result), cause_of.get(result.id), change)
            cells = rows.setdefault((kind, key), [None] * len(labels))
            cells[labels.index(label)] = [pool.place(part) for part in parts]
    listed = [{"kind": kind, "key": key, "cells": cells} for (kind, key), cells in rows.items()]
    old = [[*series, moment(when)] for series, when in left_out.items()]
    return {"backends": labels, "pool": pool.values, "rows": listed, "leftOut": old}


def _parts(result: Result) -> tuple[object, ...]:
    command, space, item = result.rerun.rpartition(" ")
    outcome = result.model_dump(mode="json", include=OUTCOME_FIELDS, exclude_defaults=True)
    if result.is_silently_wrong:
        outcome["silent"] = True
    return (
        result.model_dump(mode="json", include=CASE_FIELDS),
        result.features,
        outcome,
        command + space,
        item,
    )
