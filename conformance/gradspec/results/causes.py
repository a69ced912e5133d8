"""Groups failures by likely cause: for the terminal, `triage`, `compare`, the site and the fuzzer.

A known failure goes by its reason, and an error by its class and the engine's innermost function.
A wrong value, a crash or a hang does not say where it comes from, so those go by the features that
they share and that the passing items lack.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gradspec.ir.types import DTYPES
from gradspec.results.records import ACCEPTED, MANNERS, UNEXPLAINED, Result
from gradspec.text import gist

INCIDENTAL = frozenset(
    """constant declare add subtract multiply negative sum sin tanh less greater equal remainder
    logical_and astype gradient read read_state array_length""".split()  # noqa: SIM905
).union(DTYPES)
"""The features that most programs need whatever the fault, or that another one implies."""

MOST_FEATURES = 3
"""In the description of one cause. More would fit the failures at hand, and explain nothing."""
BEAM = 8
"""How many of the best descriptions the search tries to improve by a further feature."""

WORDS = MANNERS | {
    "crashed": "a crash",
    "timeout": "a hang",
    "unsupported": "declined",
    "passed": "an unexpected pass",
}


class Signature(NamedTuple):
    """How an item failed, less whatever depends on its program's names, sizes and values."""

    kind: str
    """The word "error", or a key of `WORDS`."""
    detail: str = ""
    site: str = ""

    @property
    def names_the_cause(self) -> bool:
        return self.kind in ("error", "unsupported", "passed")

    @property
    def loses_worker(self) -> bool:
        return self.kind in ("crashed", "timeout")

    def __str__(self) -> str:
        if self.kind == "error":
            return self.detail
        words = WORDS.get(self.kind, self.kind)
        return f"{words} ({self.detail})" if self.detail else words


@dataclass(frozen=True)
class Cause:
    results: tuple[Result, ...]
    """The smallest first."""
    known: str | None = None
    """The reason that the expectations give for them all."""
    features: tuple[str, ...] = ()
    """What their programs share, if that is what groups them."""
    passing: int = 0
    """How many items pass though they have all of `features`."""

    @property
    def example(self) -> Result:
        return self.results[0]

    @property
    def title(self) -> str:
        shared = f" with {', '.join(self.features)}" if self.features else ""
        return self.known or f"{signature(self.example)}{shared}"

    @property
    def site(self) -> str:
        """The engine's function that raised the example's error, if it has one."""
        return signature(self.example).site


def causes(failures: Iterable[Result], among: Iterable[Result] = ()) -> list[Cause]:
    """The failures in groups, the largest first. Give all the run's results as `among`."""
    groups: dict[str | Signature, list[Result]] = defaultdict(list)
    for result in sorted(failures, key=_smallness):
        has_reason = result.known not in (None, UNEXPLAINED, ACCEPTED)
        groups[str(result.known) if has_reason else signature(result)].append(result)
    passes = _Index([result.features for result in among if result.status == "passed"])
    found: list[Cause] = []
    for key, results in groups.items():
        if isinstance(key, str):
            found.append(Cause(tuple(results), known=key))
        elif key.names_the_cause:
            found.append(Cause(tuple(results)))
        else:
            found += _by_features(results, passes)
    return sorted(found, key=lambda cause: (-len(cause.results), _smallness(cause.example)))


def is_failure(result: Result) -> bool:
    """Whether the engine failed the item, or the item failed the run."""
    return bool(result.unexpected) or result.is_fault


def signature(result: Result) -> Signature:
    raised = result.raised
    kind = _manner(result) if result.status == "wrong" else result.status
    if kind in ("error", "other error") and raised:
        return Signature("error", ": ".join(filter(None, [raised.type, raised.gist])), raised.site)
    if kind == "error":
        return Signature(kind, gist(result.message))
    if kind == "unsupported":
        return Signature(kind, ", ".join(result.missing) or gist(result.message))
    if kind == "crashed" and raised:
        return Signature(kind, raised.type)
    # A gradient that is lost shows as zeros, unless the value has a second path.
    return Signature("value" if kind == "zeros" else kind)


def traits(result: Result) -> frozenset[str]:
    """The features that may be to blame for a failure."""
    return frozenset(result.suspects or result.features) - INCIDENTAL


def explains(example: Result, failure: Result) -> bool:
    """Whether a failure is like a small example, and has all that the example needs to fail."""
    same = signature(example)
    return same == signature(failure) and (
        same.names_the_cause or traits(example) <= traits(failure)
    )


def _manner(result: Result) -> str:
    """Older files have no manner, but do say what was compared."""
    if not result.mismatches:
        return "value"
    first = result.mismatches[0]
    compared = first.subject.partition(" ")[0]
    return first.manner or {"raises": "other error", "ops": "count"}.get(compared, "value")


def _smallness(result: Result) -> tuple[int, int, str]:
    return result.size or 0, len(result.program), result.id


class _Index:
    """Finds the items that have some features. A set of items is the bits of an integer."""

    def __init__(self, features: Sequence[Iterable[str]]) -> None:
        self.all = (1 << len(features)) - 1
        self.users: dict[str, int] = defaultdict(int)
        for position, names in enumerate(features):
            for name in names:
                self.users[name] |= 1 << position

    def having(self, features: Iterable[str]) -> int:
        items = self.all
        for name in features:
            items &= self.users.get(name, 0)
        return items


def _by_features(results: Sequence[Result], passes: _Index) -> Iterator[Cause]:
    """Takes the group that stands out most from the passes, and goes on with the others."""
    suspects = _suspects(results)
    failures = _Index(suspects)
    # Against few passes any feature stands out, and all the failures would become one cause.
    has_evidence = passes.all.bit_count() >= len(results)
    left = failures.all
    while left:
        smallest = suspects[(left & -left).bit_length() - 1]
        users = {name: items & left for name, items in failures.users.items() if items & left}
        shared = _standing_out(users, passes) if has_evidence and users else smallest - INCIDENTAL
        members = failures.having(shared) & left
        left &= ~members
        yield Cause(
            tuple(result for position, result in enumerate(results) if members >> position & 1),
            features=tuple(sorted(shared)),
            passing=passes.having(shared).bit_count(),
        )


def _suspects(results: Sequence[Result]) -> list[frozenset[str]]:
    """For each, what all the failing variants of its case have: one fault is not one per dtype."""
    by_case: dict[str, frozenset[str]] = {}
    for result in results:
        own = frozenset(result.suspects or result.features) - {"constant", "declare"}
        by_case[result.name] = by_case.get(result.name, own) & own
    return [by_case[result.name] for result in results]


def _standing_out(users: Mapping[str, int], passes: _Index) -> frozenset[str]:
    """The few features that together the most failures have, and the fewest passes."""
    tried: dict[frozenset[str], int] = {frozenset(): -1}

    def merit(features: frozenset[str]) -> tuple[float, int, int, list[str]]:
        failing, passing = tried[features].bit_count(), passes.having(features).bit_count()
        share = failing / (failing + passing)
        return failing * share**2, -len(features), -len(features & INCIDENTAL), sorted(features)

    beam, best = list(tried), []
    for _ in range(MOST_FEATURES):
        longer = {
            features | {name}: failing
            for features in beam
            for name, items in users.items()
            if (failing := tried[features] & items)
        }
        tried |= longer
        beam = sorted(longer, key=merit, reverse=True)[:BEAM]
        best.append(beam[0])
    return max(best, key=merit)
