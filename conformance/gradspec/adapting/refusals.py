"""Turns an engine's errors into the language's."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple


class Refusal(NamedTuple):
    r"""An error by which an engine states a limit of its own.

    Refusal(r"no derivative for (\w+)", NoGradient, r"\1 has no rule")
    """

    pattern: str
    """Searched for in the error's message."""
    kind: type[Exception]
    reason: str
    r"""It may quote the pattern's groups, as `\1`."""


@contextmanager
def translating(refusals: Iterable[Refusal]) -> Iterator[None]:
    """Raise the first refusal that matches an error of the block; any other error passes."""
    try:
        yield
    except Exception as error:
        for pattern, kind, reason in refusals:
            if said := re.search(pattern, str(error), re.DOTALL):
                raise kind(said.expand(reason)) from error
        raise
