"""Any compiler that takes StableHLO. JAX is the front end, and builds the backward graphs."""

from gradspec_backends.stablehlo.backend import StableHloBackend
from gradspec_backends.stablehlo.standard import StableHlo

__all__ = ["StableHlo", "StableHloBackend"]
