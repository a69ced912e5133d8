"""What each model format does to a program. A format's libraries are imported only on request."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from gradspec import Array, Executable, Program, Unsupported
from gradspec.adapting import buffer_arrays, expand_minimize
from gradspec.adapting.buffers import LONGEST
from gradspec_backends.folders import Layout


class Format(NamedTuple):
    layout: Layout
    with_all_states: Callable[[Program, int], Program]
    """Adds the states that the model has beyond the program's, so that the oracle computes them.

    The number is the room for the elements of an array, and for the trips of a loop.
    """
    has_room: Callable[[Mapping[str, Array], int], bool]
    """Whether the states after a step show that this room was enough."""
    executable: Callable[[Program, Callable[[Any], Any]], Executable]
    """The backend's own translation, which hands each model to the given `load`."""


def _onnx() -> Format:
    from gradspec_backends.onnx.backend import OnnxExecutable
    from gradspec_backends.onnx.files import LAYOUT

    return Format(
        LAYOUT, lambda program, room: expand_minimize(program), lambda *_: True, OnnxExecutable
    )


def _stablehlo() -> Format:
    from gradspec_backends.stablehlo.backend import StableHloExecutable
    from gradspec_backends.stablehlo.files import LAYOUT
    from gradspec_backends.stablehlo.loops import CUT_SHORT, bound_loops, needs_bounds

    def with_all_states(program: Program, room: int) -> Program:
        buffered = buffer_arrays(expand_minimize(program), room)
        return bound_loops(buffered, room) if needs_bounds(program) else buffered

    def has_room(state: Mapping[str, Array], room: int) -> bool:
        return bool(state.get(LONGEST, 0) <= room and not state.get(CUT_SHORT, False))

    def executable(program: Program, load: Callable[[Any], Any]) -> Executable:
        made = StableHloExecutable(program, load)
        if "run_time_size" in made.emulations():
            raise Unsupported("a size depends on a value, and a module's shapes are static")
        return made

    return Format(LAYOUT, with_all_states, has_room, executable)


FORMATS: dict[str, Callable[[], Format]] = {"onnx": _onnx, "stablehlo": _stablehlo}
