"""The contract between conformance cases and the engines that run them."""

from gradspec.backend import Backend, Executable, Ragged
from gradspec.errors import BadFeed, EndOfData, LoadError, NoGradient, Unsupported
from gradspec.ir.graph import Block, Op, Program, Value
from gradspec.ir.types import Type

__all__ = [
    "Backend",
    "BadFeed",
    "Block",
    "EndOfData",
    "Executable",
    "LoadError",
    "NoGradient",
    "Op",
    "Program",
    "Ragged",
    "Type",
    "Unsupported",
    "Value",
]
