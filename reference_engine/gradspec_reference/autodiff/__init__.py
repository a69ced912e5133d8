"""Rewrites the gradient ops into ordinary IR. It imports no torch."""

from __future__ import annotations

from gradspec import Program
from gradspec.ir.verifier import verify
from gradspec_reference.autodiff import network_rules, rules
from gradspec_reference.autodiff.activity import analyse_activity
from gradspec_reference.autodiff.expansions import EXPANSIONS
from gradspec_reference.autodiff.half_precision import with_wide_rules
from gradspec_reference.autodiff.optimizers import OPTIMIZERS
from gradspec_reference.autodiff.regions import STRUCTURAL_RULES
from gradspec_reference.autodiff.requests import REQUEST_RULES, Autodiff, Differentiator
from gradspec_reference.autodiff.transforms import TRANSFORM_RULES, RowLoop

RULES = {
    **rules.ELEMENTWISE,
    **rules.REDUCTIONS,
    **rules.MOVEMENT,
    **rules.CONTAINERS,
    **network_rules.NETWORK,
}

AUTODIFF = Autodiff(
    expansions=EXPANSIONS,
    late_expansions={"vmap": RowLoop()},
    requests=REQUEST_RULES,
    activity=analyse_activity,
    rules=with_wide_rules(RULES),
    structural_rules=STRUCTURAL_RULES | TRANSFORM_RULES,
    optimizers=OPTIMIZERS,
)


def differentiate(program: Program) -> Program:
    """The program after autodiff, and before any clean-up."""
    differentiated = Differentiator(AUTODIFF, program).run()
    verify(differentiated)
    return differentiated
