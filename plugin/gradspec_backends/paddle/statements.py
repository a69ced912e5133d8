"""Python's own statements, for `to_static` to rewrite from this source as it does a user's."""

from __future__ import annotations

from typing import Any


def branch(predicate: Any, then: Any, otherwise: Any) -> Any:
    if predicate:  # noqa: SIM108
        results = then()
    else:
        results = otherwise()
    return results


def update(x: Any, index: Any, value: Any) -> Any:
    x[index] = value
    return x


def loop(condition: Any, body: Any, carries: Any) -> Any:
    while condition(*carries):
        carries = body(*carries)
    return carries
