"""How an item failed, in words that are the same on any machine.

Expectations files hold these, so a change to their wording would turn users' gates red.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator

from gradspec.worker.job import Failure


def symptom(differing: Iterable[tuple[str, str]], failure: Failure | None) -> str:
    """Such as "dx, state w in steps 1-2; KeyError: '_' in step 3". A decline has none.

    `differing` holds a phase and a name for each thing that differed, in the order of the phases.
    """
    parts = list(_by_phase(differing))
    if failure and failure.kind != "unsupported":
        parts.append(f"{failure.gist or failure.kind} in {failure.phase}")
    return "; ".join(parts)


def _by_phase(differing: Iterable[tuple[str, str]]) -> Iterator[str]:
    names: dict[str, set[str]] = defaultdict(set)
    for phase, name in differing:
        names[phase].add(name)
    for alike, phases in itertools.groupby(names, key=names.__getitem__):
        yield f"{', '.join(sorted(alike))} in {_joined(list(phases))}"


def _joined(phases: list[str]) -> str:
    """Only steps come several at a time. Those that follow each other are given as a range."""
    if len(phases) == 1:
        return phases[0]
    numbers = [int(phase.removeprefix("step ")) for phase in phases]
    if numbers[-1] - numbers[0] + 1 == len(numbers):
        return f"steps {numbers[0]}-{numbers[-1]}"
    return f"steps {', '.join(map(str, numbers))}"
