"""Passes that only save time or memory. The engine is complete, and right, without them."""

from __future__ import annotations

from dataclasses import replace

from gradspec_reference.engine import Engine
from gradspec_reference.optimizing import fusion, scalars
from gradspec_reference.optimizing.in_place import (
    activate_in_place,
    share_with_caller,
    update_in_place,
)
from gradspec_reference.optimizing.sharing import fold_constants, share_equal_values
from gradspec_reference.passes.cleanup import remove_dead_code
from gradspec_reference.passes.ordering import schedule
from gradspec_reference.passes.placement import place_scalars
from gradspec_reference.passes.plan import Pass

AFTER: dict[Pass, list[Pass]] = {
    remove_dead_code: [share_equal_values, fusion.fuse_products],
    place_scalars: [scalars.count_in_python, fold_constants],
    schedule: [update_in_place, activate_in_place, share_with_caller],
}
"""The optimising passes that follow each of the engine's own."""


def optimized(engine: Engine) -> Engine:
    passes = [run_pass for own in engine.passes for run_pass in (own, *AFTER.get(own, ()))]
    return replace(
        engine, passes=passes, kernels={**engine.kernels, **fusion.KERNELS, **scalars.KERNELS}
    )
