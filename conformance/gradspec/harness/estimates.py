"""From rounds to figures. Medians, since noise adds long delays to a few rounds."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterable, Sequence

from gradspec.results.records import Estimate

Z_95 = 1.96


def median_of(samples: Iterable[float]) -> Estimate:
    """With its 95% interval by rank, which assumes no distribution; of few samples, their range."""
    ordered = sorted(samples)
    count = len(ordered)
    outside = max(0, math.floor((count - 1 - Z_95 * math.sqrt(count)) / 2))
    return Estimate(
        value=statistics.median(ordered), low=ordered[outside], high=ordered[-1 - outside]
    )


def ratio_of(ours: Sequence[float], theirs: Sequence[float]) -> Estimate:
    """Round by round, so that whatever slowed the machine down in a round cancels."""
    return median_of(a / b for a, b in zip(ours, theirs, strict=True))
