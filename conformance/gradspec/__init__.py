"""The contract between conformance cases and the engines that run them."""

from gradspec.backend import Backend, Executable, Feed, Ragged
from gradspec.errors import BadFeed, EndOfData, LoadError, NoGradient, Unsupported
from gradspec.ir.graph import Block, Op, Value
from gradspec.ir.program import Program
from gradspec.ir.requests import GradientRequest
from gradspec.ir.types import Array, Type
from gradspec.language import parse
from gradspec.registry import load_backend
from gradspec.walker import Walker

__all__ = [
    "Array",
    "Backend",
    "BadFeed",
    "Block",
    "EndOfData",
    "Executable",
    "Feed",
    "GradientRequest",
    "LoadError",
    "NoGradient",
    "Op",
    "Program",
    "Ragged",
    "Type",
    "Unsupported",
    "Value",
    "Walker",
    "load_backend",
    "parse",
]
