"""The base class of the backends that take ONNX models."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from onnx import printer

from gradspec import Array, Backend, BadFeed, Executable, Program, Unsupported
from gradspec.adapting import Crashed, PureExecutable
from gradspec_backends.onnx.export import to_model
from gradspec_reference import lower_gradients

Function: TypeAlias = Callable[[list[Array]], Sequence[Array]]


class OnnxBackend(Backend):
    """Hands each program to a runtime as one model, which holds its backward graph too.

    class Acme(OnnxBackend):
        def load(self, model):
            session = acme.Session(model.SerializeToString())
            return lambda inputs: session.run(inputs)
    """

    unsupported: Mapping[str, str] = {
        "no_gradient": "a runtime has no autodiff that could find a rule missing",
        "op_counts": "a runtime has no autodiff whose ops could be counted",
    }
    emulated: Mapping[str, str] = {
        "array_stack": "branches around ConcatFromSequence, which ONNX leaves undefined when empty",
        "end_of_data": PureExecutable.EMULATED["end_of_data"],
        "parallel_do": PureExecutable.EMULATED["parallel_do"],
        "vmap": "runs the rows in turn, in a Loop",
    }

    @abstractmethod
    def load(self, model: Any) -> Function:
        """A function from a list of the `ModelProto`'s inputs to its outputs, both in order.

        Either this method or the function may raise `Unsupported`.
        """

    def compile(self, program: Program) -> Executable:
        return OnnxExecutable(program, self.load)


class OnnxExecutable(PureExecutable):
    buffers_arrays = False
    checks_shapes = False

    def __init__(self, program: Program, load: Callable[[Any], Function]) -> None:
        self._load = load
        super().__init__(program)

    def prepare(self, program: Program) -> Program:
        return super().prepare(lower_gradients(program))

    def build(self, program: Program) -> Callable[..., Sequence[Array]]:
        self._model = to_model(program, keep_aliases="aliased_result" in self.program.features)
        function = self._load(self._model)

        def step(*inputs: Array) -> Sequence[Array]:
            try:
                outputs = function(list(inputs))
            except (Crashed, Unsupported):
                raise
            except Exception as error:
                # Each runtime words its refusal of a bad feed in its own way.
                pairs = zip(program.inputs.values(), inputs, strict=True)
                if all(value.type.admits(array.shape) for value, array in pairs):
                    raise
                raise BadFeed(str(error)) from error
            if len(outputs) != len(program.outputs):
                raise ValueError(
                    f"got {len(outputs)} of the model's {len(program.outputs)} outputs"
                )
            return outputs

        return step

    def dump(self) -> str:
        return str(printer.to_text(self._model))
