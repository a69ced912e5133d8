"""What the executor needs of the other processes that run the same program."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple, TypeAlias

from torch import Tensor

Parts: TypeAlias = dict[Hashable, list[Any]]


class Collective(NamedTuple):
    name: str
    elements: int
    """How many this rank put in."""


class Peers:
    """A process that has none. `ranks.group.Group` is one of several."""

    rank = 0
    count = 1
    issued: Sequence[Collective] = ()
    """The collectives of the latest step."""

    def own(self, places: int) -> range:
        """This rank's places: consecutive ones, dealt out as rows are to places."""
        each, extra = divmod(places, self.count)
        start, stop = (rank * each + min(rank, extra) for rank in (self.rank, self.rank + 1))
        return range(start, stop)

    def exchange(self, site: str, parts: Parts, terms: list[Tensor]) -> tuple[Parts, list[Tensor]]:
        """Every rank's `parts` under each key, in order of rank, and each term's sum over ranks.

        All ranks call it at the same `site` of the program. One without places gives no terms.
        """
        return parts, terms

    def step(self) -> AbstractContextManager[None]:
        """Encloses a step, so that an error on one rank is raised on all."""
        return nullcontext()


ALONE = Peers()
