"""The front end's entry point: syntax, lowering, the checks that need the whole IR, verifying."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterable

from gradspec.errors import LoadError
from gradspec.ir.checks import Mismatch
from gradspec.ir.program import Program
from gradspec.ir.types import FLOATS
from gradspec.ir.verifier import verify
from gradspec.language.gradient_forms import check_requests
from gradspec.language.statements import Lowering


def parse(source: str, outputs: Iterable[str] = (), dtype: str = "f32") -> Program:
    """Lower `source` to verified IR that gives the top-level names in `outputs`.

    `dtype` is what `float` stands for. A fault in the source is a `LoadError`.
    """
    if dtype not in FLOATS:
        raise ValueError(f"dtype must be one of {', '.join(FLOATS)}, not {dtype!r}")
    if isinstance(outputs, str):
        raise TypeError(f"outputs must be a list of names, such as [{outputs!r}]")
    lowering = Lowering(dtype)
    try:
        with warnings.catch_warnings(action="ignore"):  # Python's advice is not for this language.
            tree = ast.parse(source)
        program = lowering.program(tree, tuple(dict.fromkeys(outputs)), source)
        check_requests(lowering.builder, program)
    except SyntaxError as error:
        raise _located(error.msg, source, error.lineno or 1) from None
    except (Mismatch, UnicodeError) as error:
        raise _located(str(error), source, lowering.builder.line) from None
    except (RecursionError, MemoryError):
        cause = "an expression is nested too deeply; split it into statements"
        raise _located(cause, source, lowering.builder.line) from None
    lowering.builder.fill_reserved()
    verify(program)
    return program


def _located(cause: str, source: str, line: int) -> LoadError:
    lines = source.split("\n")
    text = lines[line - 1] if 0 < line <= len(lines) else ""
    return LoadError(cause, line=line or None, text=text)
