"""Where an error came from: the engine's own exception, and its frames."""

from __future__ import annotations

import os
import sys
import traceback
from pathlib import Path
from types import FrameType

from gradspec.errors import ERROR_KINDS, Crashed, Unsupported
from gradspec.text import clip

OUR_SOURCE = f"{Path(__file__).parents[1]}{os.sep}"
MAX_FRAMES = 12
TRANSLATIONS = (*ERROR_KINDS.values(), Unsupported, Crashed)


def translated_from(error: BaseException) -> BaseException:
    """The engine's error that an adapter turned into one of ours, or else `error` itself."""
    seen = {id(error)}
    while isinstance(error, TRANSLATIONS):
        earlier = error.__cause__ if error.__suppress_context__ else error.__context__
        if earlier is None or id(earlier) in seen:
            break
        error = earlier
        seen.add(id(error))
    return error


def stack_of(error: BaseException) -> tuple[str, ...]:
    """The adapter's and the engine's frames, innermost last."""
    frames = tuple(
        clip(f"{frame.filename}:{frame.lineno} in {frame.name}: {frame.line}", 400)
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((OUR_SOURCE, "<frozen"))
    )
    return frames[-MAX_FRAMES:]


def site_of(error: BaseException) -> str:
    """The innermost function of the engine or its adapter, such as "jax._src.ad:backward_pass".

    It holds no path and no line number, so that it is the same on any machine.
    """
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__) if _is_theirs(frame)]
    if not frames:
        return ""
    names, code = frames[-1].f_globals, frames[-1].f_code
    # An adapter that is a lone file is imported under a name that depends on its path.
    module = names["__name__"] if names.get("__package__") else Path(code.co_filename).stem
    return f"{module}:{code.co_name}"


def _is_theirs(frame: FrameType) -> bool:
    """Code that an engine generates is left out, since its names differ from run to run."""
    name = str(frame.f_globals.get("__name__")).partition(".")[0]
    if name == "gradspec" or name in sys.stdlib_module_names:
        return False
    package = sys.modules.get(name)
    homes = getattr(package, "__path__", None) or [getattr(package, "__file__", None)]
    return frame.f_code.co_filename.startswith(tuple(filter(None, homes)))
