"""The kinds of failure that a campaign has met."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from gradspec.results.causes import Signature, signature, traits
from gradspec.results.records import Result
from gradspec_tools.fuzz.referee import Verdict


@dataclass(kw_only=True)
class Kind:
    """A small failure, which stands for all those that look like it."""

    example: Result
    failures: int = 0
    suspects: int = 0
    """The programs tried that have all its traits, whether they failed or not."""

    @property
    def signature(self) -> Signature:
        return signature(self.example)

    @property
    def traits(self) -> frozenset[str]:
        return traits(self.example)


@dataclass(kw_only=True)
class Find(Kind):
    """A kind of failure that the expectations do not list, and the case file that shows it."""

    file: Path
    is_ours: bool = False
    """The reference and the oracle disagree on it."""
    reproduced: bool = True
    """Whether it failed again in a fresh worker."""
    is_earlier: bool = False
    """An earlier campaign left it in the folder."""


def file_name(verdict: Verdict) -> str:
    """A fault of gradspec's own goes in a text file, which a replay of the folder skips."""
    result = verdict.result
    assert result is not None
    kind, suffix = ("ours", ".txt") if verdict.outcome == "ours" else (result.status, ".yaml")
    words = sorted(traits(result), key=lambda name: ("_through_" not in name, name))
    return "_".join([kind, *words[:2], verdict.sample.key[:6]]) + suffix
