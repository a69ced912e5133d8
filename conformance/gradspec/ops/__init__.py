"""Every op's signature: its operands, attributes, result types and effects."""

from gradspec.ops.signature import Attribute, Mismatch, Operand, Signature
from gradspec.ops.table import SIGNATURES

__all__ = ["SIGNATURES", "Attribute", "Mismatch", "Operand", "Signature"]
