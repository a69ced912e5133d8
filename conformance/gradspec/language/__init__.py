"""From a program's source to typed SSA IR. The source is read with `ast`, and never executed."""

from gradspec.language.parser import parse

__all__ = ["parse"]
