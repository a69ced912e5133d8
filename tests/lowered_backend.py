"""The oracle as a runtime with no autodiff: it sees only lowered programs."""

from gradspec_backends.eager import Eager
from gradspec_reference import lower_gradients


class Lowered(Eager):
    def compile(self, program):
        self.lowered = lower_gradients(program)
        assert "gradient" not in self.lowered.features
        return super().compile(self.lowered)
