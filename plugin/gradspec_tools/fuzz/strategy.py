"""The generator as a Hypothesis strategy."""

from __future__ import annotations

from collections.abc import Collection

from hypothesis import assume
from hypothesis import strategies as st

from gradspec_tools.fuzz.choices import Choices
from gradspec_tools.fuzz.generate import draft, is_usable
from gradspec_tools.fuzz.sample import Sample


@st.composite
def samples(draw: st.DrawFn, unsupported: Collection[str] = ()) -> Sample:
    """Programs with their steps, using none of the features, dtypes and ops in `unsupported`."""
    sample = draft(Choices(lambda n: draw(st.integers(0, n - 1))), unsupported)
    assume(is_usable(sample, unsupported))
    return sample
