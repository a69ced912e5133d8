"""Writes the statements that ask for a gradient."""

from __future__ import annotations

from collections.abc import Sequence

from gradspec_tools.fuzz.expressions import SCALAR, Binding, Flow, Shape, Term
from gradspec_tools.fuzz.statements import StatementWriter

# Adam's eps is large, since the rounding of a gradient near zero is divided by it.
OPTIMIZERS = {"sgd": "sgd({})", "momentum": "momentum({}, 0.5)", "adam": "adam({}, eps=0.1)"}


class GradientWriter(StatementWriter):
    def request_gradient(self) -> None:
        trainable = any(binding.kind == "parameter" for binding in self.scope.values())
        forms = {
            "grad": 4,
            "append_backward": 0 if self.block.path else 1,
            "minimize": 4 if trainable and self.may("minimize") else 0,
            "jvp": 6,
        }
        forms = {form: weight for form, weight in forms.items() if weight and form in self.enabled}
        if not forms:
            return
        form = self.choose.weighted(forms)
        usable = {
            name: binding
            for name, binding in self.scope.items()
            if not binding.flow.summed
            and not (form == "jvp" and binding.flow.ruled)
            and ("higher_order" in self.enabled or not binding.flow.derived)
        }
        if any(binding.leaf for binding in usable.values()):
            whole, self.scope = self.scope, usable
            write = {"grad": self._grad, "jvp": self._jvp, "minimize": self._minimize}
            results = write.get(form, self._append_backward)()
            self.scope = whole
            for name, shape, flow in results:
                self.block.writable.append(name)
                self.bind(name, shape, flow | Flow(derived=True))

    def target(self, shape: Shape) -> Term:
        """A target made of the values that nothing has read yet, such as a region's results."""
        unread = [b for b in self.scope.values() if b.identity in self.unread]
        text, flow = self.expression(shape, self.choose.below(2))
        factors = [b for b in unread if b.identity in self.unread][-2:]
        computed = [b for b in self.tensors() if len(b.flow.sources) > 1]
        if self.block.path and computed and self.choose.chance(70):
            factors.append(computed[0])  # The oldest, so that the path leaves the regions.
        for binding in factors:
            self.unread.discard(binding.identity)
            term = self.convert(binding, shape)
            text, flow = f"({text}) {self.choose.one_of('*+')} {term.text}", flow | term.flow
        return Term(text, flow)

    def _named(self, flow: Flow) -> list[Binding]:
        """The values that a request on a target with this flow may name."""
        # What a gradient's own gradient is at an intermediate is left open.
        inner = "grad_of_intermediate" in self.enabled and not flow.derived
        named = [
            binding
            for binding in self.scope.values()
            if binding.leaf or (inner and binding.kind == "tensor" and binding.flow.live)
        ]
        reached = [binding for binding in named if binding.identity in flow.sources]
        return reached if reached and not self.choose.chance(12) else named

    def _no_grad(self, flow: Flow, spared: Sequence[Binding] = ()) -> str:
        if "no_grad" not in self.enabled or not self.choose.chance(60):
            return ""
        named = self._named(flow)
        cut = self.choose.one_of([b for b in named if b not in spared] or named)
        return f", no_grad=[{cut.name}]"

    def _grad(self) -> list[tuple[str, Shape, Flow]]:
        shapes = [self.some_shape() for _ in range(2 if self.choose.chance(15) else 1)]
        targets = [self.target(shape) for shape in shapes]
        flow = targets[0].flow | targets[-1].flow
        wrt = self.choose.some_of(self._named(flow), 3)
        options = self._no_grad(flow, wrt)
        if self.choose.chance(20):
            seeds = [self.expression(shape, 0) for shape in shapes]
            options = f", seeds={_listed([seed.text for seed in seeds])}{options}"
            flow |= seeds[0].flow | seeds[-1].flow
        names = [self.fresh("g") for _ in wrt]
        arguments = f"{_listed([t.text for t in targets])}, {_listed([b.name for b in wrt])}"
        self.emit(f"{', '.join(names)} = grad({arguments}{options})")
        return [(name, binding.shape, flow) for name, binding in zip(names, wrt, strict=True)]

    def _jvp(self) -> list[tuple[str, Shape, Flow]]:
        shapes = [self.some_shape() for _ in range(2 if self.choose.chance(25) else 1)]
        targets = [self.target(shape) for shape in shapes]
        flow = targets[0].flow | targets[-1].flow
        wrt = self.choose.some_of(self._named(flow), 2)
        options = self._no_grad(flow, wrt)
        tangents = [
            self.expression(binding.shape, 0) if self.choose.chance(60) else Term("1.5")
            for binding in wrt
        ]
        flow |= tangents[0].flow | tangents[-1].flow
        names = [self.fresh("g") for _ in targets]
        lists = [t.text for t in targets], [b.name for b in wrt], [t.text for t in tangents]
        self.emit(f"{', '.join(names)} = jvp({', '.join(map(_listed, lists))}{options})")
        return [(name, shape, flow) for name, shape in zip(names, shapes, strict=True)]

    def _append_backward(self) -> list[tuple[str, Shape, Flow]]:
        loss = self.target(SCALAR)
        self.emit(f"append_backward({loss.text}{self._no_grad(loss.flow)})")
        leaves = self.choose.some_of([b for b in self.scope.values() if b.leaf], 3)
        names = [self.fresh("g") for _ in leaves]
        self.emit(f"{', '.join(names)} = {', '.join(f'{leaf.name}.grad' for leaf in leaves)}")
        # The .grad of a flagged leaf is a constant.
        return [
            (name, leaf.shape, loss.flow if leaf.flow.live else Flow())
            for name, leaf in zip(names, leaves, strict=True)
        ]

    def _minimize(self) -> list[tuple[str, Shape, Flow]]:
        loss = self.target(SCALAR)
        known = [text for name, text in OPTIMIZERS.items() if name in self.enabled]
        rate = self.fill("sigmoid({S})").text if self.choose.chance(20) else "0.25"
        optimizer = self.choose.one_of(known or [OPTIMIZERS["sgd"]]).format(rate)
        self.emit(f"minimize({loss.text}, {optimizer}{self._no_grad(loss.flow)})")
        return []


def _listed(texts: Sequence[str]) -> str:
    return texts[0] if len(texts) == 1 else f"[{', '.join(texts)}]"
