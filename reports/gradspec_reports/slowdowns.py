"""Whether a workload's ratio to the baseline has moved by more than its own noise.

All sums are on logarithms, so that twice as slow and twice as fast are equally far.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from gradspec.results.records import Run
from gradspec_reports.history import Summary, Timing

WINDOW = 20
"""How many earlier runs say what is usual."""
SIGMAS = 3.0
SMALLEST_CHANGE = math.log(1.10)
ASSUMED_NOISE, ASSUMED_RUNS = 0.04, 3
"""A few runs can agree by luck, so the noise is pooled with this much from this many more."""

_MAD_TO_SIGMA = 1.4826
_ARM_IN_SIGMAS = 1.96


@dataclass(frozen=True)
class Judgement:
    now: Timing
    earlier: Sequence[Timing]
    usual: float
    """The median of the earlier ratios."""
    limit: float
    """The factor, either way, within which a ratio is noise."""

    @property
    def factor(self) -> float:
        return self.now.ratio.value / self.usual

    @property
    def slower(self) -> bool:
        return self.factor > self.limit

    @property
    def faster(self) -> bool:
        return self.factor < 1 / self.limit


def judge(timings: Sequence[Timing]) -> Judgement | None:
    """The last of `timings` against those before it, if there are any."""
    *earlier, now = timings[-WINDOW - 1 :]
    if not earlier:
        return None
    logs = [math.log(timing.ratio.value) for timing in earlier]
    centre, count = median(logs), len(logs)
    seen = _MAD_TO_SIGMA * median(abs(log - centre) for log in logs)
    pooled = (ASSUMED_RUNS * ASSUMED_NOISE**2 + (count - 1) * seen**2) / (ASSUMED_RUNS + count - 1)
    # A run on a disturbed machine knows that it was: its own interval is wide.
    variance = max(pooled, _variance(now))
    centre_variance = max(pooled, median(map(_variance, earlier))) / count
    margin = max(SMALLEST_CHANGE, SIGMAS * math.sqrt(variance + centre_variance))
    return Judgement(now, earlier, math.exp(centre), math.exp(margin))


def is_old_news(timings: Sequence[Timing]) -> bool:
    """Whether the run before had moved the same way, and the last has not moved on from it."""
    now, before = judge(timings), judge(timings[:-1])
    if now is None or before is None:
        return False
    onward = now.now.ratio.value / before.now.ratio.value
    if now.slower:
        return before.slower and onward <= now.limit
    return before.faster and onward >= 1 / now.limit


def like_runs(summaries: Sequence[Summary], key: str) -> list[Summary]:
    """Those that timed the same workload as the last, in the same setting. It is among them."""
    setting, digest = conditions(summaries[-1].head), summaries[-1].timings[key].digest
    return [
        summary
        for summary in summaries
        if key in summary.timings
        and summary.timings[key].digest == digest
        and conditions(summary.head) == setting
    ]


def conditions(run: Run) -> dict[str, object]:
    """What must be equal for two ratios to be compared. The engine's version is what is judged."""
    machine, base = run.environment, run.baseline
    return {
        "hardware": (machine.machine, machine.cpu, machine.cores, machine.accelerators),
        "device": run.backend.device,
        "baseline": base and (base.name, base.version, base.device, base.options),
    }


def _variance(timing: Timing) -> float:
    """From the interval's shorter arm: one stray round stretches the other, and moves no median."""
    ratio = timing.ratio
    return (math.log(min(ratio.high / ratio.value, ratio.value / ratio.low)) / _ARM_IN_SIGMAS) ** 2
