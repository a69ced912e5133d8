"""The engine, as the tables and lists that it is made of.

A caller can replace any of them, which is how the faulty engines are built.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gradspec_reference.autodiff import AUTODIFF
from gradspec_reference.autodiff.requests import Autodiff
from gradspec_reference.passes.cleanup import hoist_state, remove_dead_code
from gradspec_reference.passes.dealing import deal_out_places
from gradspec_reference.passes.memory import free_after_last_use
from gradspec_reference.passes.ordering import order_effects, schedule, wait_for_readers
from gradspec_reference.passes.placement import place_scalars
from gradspec_reference.passes.plan import Pass
from gradspec_reference.passes.recomputation import defer_saved_values
from gradspec_reference.runtime import container_kernels, network_kernels, tensor_kernels
from gradspec_reference.runtime.context import Kernel, plain
from gradspec_reference.runtime.control import CONTROL
from gradspec_reference.runtime.half_precision import with_wide_kernels
from gradspec_reference.runtime.recomputation import with_recomputation


@dataclass(frozen=True)
class Engine:
    autodiff: Autodiff
    passes: Sequence[Pass]
    kernels: Mapping[str, Kernel]


FUNCTIONS = {
    **tensor_kernels.ELEMENTWISE,
    **tensor_kernels.REDUCTIONS,
    **tensor_kernels.MOVEMENT,
    **network_kernels.NETWORK,
    **container_kernels.CONTAINERS,
}

ENGINE = Engine(
    autodiff=AUTODIFF,
    passes=(
        hoist_state,
        remove_dead_code,
        place_scalars,
        defer_saved_values,
        deal_out_places,
        order_effects,
        wait_for_readers,
        schedule,
        free_after_last_use,
    ),
    kernels=with_recomputation(
        {
            **with_wide_kernels({name: plain(function) for name, function in FUNCTIONS.items()}),
            **network_kernels.PREPARED,
            **container_kernels.PREPARED,
            **CONTROL,
        }
    ),
)
