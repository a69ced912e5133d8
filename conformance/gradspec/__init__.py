"""The contract between conformance cases and the engines that run them."""

from gradspec.backend import Backend, Executable, Ragged
from gradspec.errors import BadFeed, EndOfData, LoadError, NoGradient, Unsupported
from gradspec.ir.gradients import GradientRequest
from gradspec.ir.graph import Block, Op, Program, Value
from gradspec.ir.types import Type
from gradspec.language import parse
from gradspec.registry import load_backend
from gradspec.walker import Walker

__all__ = [
    "Backend",
    "BadFeed",
    "Block",
    "EndOfData",
    "Executable",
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
