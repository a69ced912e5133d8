"""The engine, as the tables and lists that it is made of.

A caller can replace any of them, which is how the faulty engines are built.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gradspec import Program
from gradspec.ir.verifier import verify
from gradspec_reference.autodiff import network_rules, rules
from gradspec_reference.autodiff.activity import analyse_activity
from gradspec_reference.autodiff.expansions import EXPANSIONS
from gradspec_reference.autodiff.optimizers import OPTIMIZERS
from gradspec_reference.autodiff.regions import STRUCTURAL_RULES
from gradspec_reference.autodiff.requests import REQUEST_RULES, Autodiff, Rewriter
from gradspec_reference.dialect import SIGNATURES
from gradspec_reference.half_precision import with_wide_kernels, with_wide_rules
from gradspec_reference.passes.cleanup import hoist_state, remove_dead_code
from gradspec_reference.passes.memory import activate_in_place, free_after_last_use, update_in_place
from gradspec_reference.passes.ordering import order_effects, schedule, wait_for_readers
from gradspec_reference.passes.placement import place_scalars
from gradspec_reference.passes.plan import Pass
from gradspec_reference.runtime import container_kernels, network_kernels, tensor_kernels
from gradspec_reference.runtime.context import Kernel, plain
from gradspec_reference.runtime.control import CONTROL


@dataclass(frozen=True)
class Engine:
    autodiff: Autodiff
    passes: Sequence[Pass]
    kernels: Mapping[str, Kernel]


RULES = {
    **rules.ELEMENTWISE,
    **rules.REDUCTIONS,
    **rules.MOVEMENT,
    **rules.CONTAINERS,
    **network_rules.NETWORK,
}

FUNCTIONS = {
    **tensor_kernels.ELEMENTWISE,
    **tensor_kernels.REDUCTIONS,
    **tensor_kernels.MOVEMENT,
    **network_kernels.NETWORK,
    **container_kernels.CONTAINERS,
}

ENGINE = Engine(
    autodiff=Autodiff(
        expansions=EXPANSIONS,
        requests=REQUEST_RULES,
        activity=analyse_activity,
        rules=with_wide_rules(RULES),
        structural_rules=STRUCTURAL_RULES,
        optimizers=OPTIMIZERS,
    ),
    passes=(
        hoist_state,
        remove_dead_code,
        place_scalars,
        order_effects,
        wait_for_readers,
        schedule,
        update_in_place,
        activate_in_place,
        free_after_last_use,
    ),
    kernels={
        **with_wide_kernels({name: plain(function) for name, function in FUNCTIONS.items()}),
        **network_kernels.ACTIVATIONS,
        **container_kernels.PREPARED,
        **CONTROL,
    },
)


def differentiate(program: Program) -> Program:
    """The program after autodiff, and before any clean-up."""
    differentiated = Rewriter(ENGINE.autodiff, program).run()
    verify(differentiated, SIGNATURES)
    return differentiated
