"""An adapter from outside, which opts in to `gradspec repro` with `engine_packages`."""

import operator

import acme

import gradspec
from gradspec import adapting

REFUSALS = [adapting.Refusal("wrong rank", gradspec.BadFeed, "acme refused it")]


class Tracer(gradspec.Walker):
    ops = {  # noqa: RUF012
        "constant": lambda value: acme.Tensor(value),
        "add": operator.add,
        "multiply": acme.multiply,
        "identity": lambda x: x,
        "read_state": lambda variable: variable,
        "dim": lambda x, axis: acme.Tensor(x.shape[axis]),
    }

    def lower_declare(self, op):
        for state in self.program.states.values():
            if state.handle not in self.values:
                self.bind(state.handle, acme.Tensor(state.initial))
        return ()

    def lower_assign(self, op):
        variable, value = self.get(op.operands)
        variable.assign(value)
        return [value]

    def lower_if(self, op):
        [predicate], (then, otherwise) = self.get(op.operands), op.regions
        return acme.cond(predicate, lambda: self.block(then), lambda: self.block(otherwise))

    def lower_grad(self, op):
        request = gradspec.GradientRequest.of(op)
        inputs = self.get(request.wrt)
        pairs = zip(acme.gradients(self.get(request.targets), inputs), inputs, strict=True)
        return [acme.zeros_like(x) if found is None else found for found, x in pairs]

    def step(self, inputs):
        for value, tensor in zip(self.program.inputs.values(), inputs, strict=True):
            acme.expect_rank(tensor, value.type.rank)
        return self.call(inputs)


class Step(gradspec.Executable):
    def __init__(self, program):
        Tracer.check(program)
        self.program, self.tracer = program, Tracer(program)
        self.step = acme.function(self.tracer.step)

    def run(self, feed, fetch):
        with adapting.translating(REFUSALS):
            results = self.step(list(adapting.fed_arrays(self.program, feed).values()))
        outputs = dict(zip(self.program.output_names, results, strict=True))
        return {name: outputs[name].numpy() for name in fetch}

    def state(self):
        states = self.program.states.values()
        return {state.name: self.tracer.values[state.handle].numpy() for state in states}


class Silent(gradspec.Backend):
    version = "1.2"

    def compile(self, program):
        return Step(program)


class Acme(Silent):
    def engine_packages(self):
        return ["acme"]


class Hesitant(Acme):
    """Declines only once the engine calls back into it."""

    def compile(self, program):
        def decline(inputs):
            raise gradspec.Unsupported("not on second thoughts")

        step = Step(program)
        step.step = acme.function(decline)
        return step
