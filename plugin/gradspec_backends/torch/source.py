"""Python source, line by line."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager


class Code(str):
    """An expression, which stands unquoted in the `repr` of a list."""

    def __repr__(self) -> str:
        return str(self)


class Source:
    """Sources that share `numbers` never give out the same name."""

    def __init__(self, numbers: Iterator[int]) -> None:
        self.numbers = numbers
        self.lines: list[str] = []
        self._depth = 0

    def write(self, line: str) -> None:
        self.lines.append("    " * self._depth + line)

    def name(self, prefix: str = "v") -> Code:
        return Code(f"{prefix}{next(self.numbers)}")

    def let(self, expression: str) -> Code:
        self.write(f"{(name := self.name())} = {expression}")
        return name

    def unpack(self, expression: str, size: int) -> list[Code]:
        self.write(f"{(names := [self.name() for _ in range(size)])} = {expression}")
        return names

    @contextmanager
    def under(self, heading: str) -> Iterator[None]:
        self.write(f"{heading}:")
        self._depth += 1
        yield
        self._depth -= 1
