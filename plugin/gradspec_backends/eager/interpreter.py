"""Runs one step: each op in program order, regions as Python's own control flow."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
import torch
from torch import Tensor

from gradspec.backend import Feed
from gradspec.ir.graph import Block, Op, Value
from gradspec.ir.program import Program
from gradspec.ir.requests import GradientRequest
from gradspec.ir.table import SIGNATURES
from gradspec.walker import Walker, fed_arrays
from gradspec_backends.eager import tape
from gradspec_backends.eager.kernels import CONSTANT_TO_GRADIENTS, KERNELS, normalize
from gradspec_backends.eager.optimizers import OPTIMIZERS, Moments
from gradspec_backends.eager.paths import StaticPaths
from gradspec_backends.eager.tensors import TORCH_DTYPES, to_torch, widened

Native: TypeAlias = Tensor | tuple[Tensor, ...]
"""A tensor, or an array of them."""


@dataclass
class Memory:
    """What outlives a step. No tensor in it is ever changed in place."""

    state: dict[Value, Tensor]
    positions: dict[str, int]
    moments: dict[tuple[Op, Value], Moments]
    random: torch.Generator

    def copy(self) -> Memory:
        return Memory(dict(self.state), dict(self.positions), dict(self.moments), self.random)


class Interpreter(Walker):
    """Gradients are shaped by `stop`, `gate`, `differentiate` and `follow_rule` alone."""

    ops = KERNELS
    dtypes: ClassVar[Mapping[str, torch.dtype]] = TORCH_DTYPES

    def __init__(self, program: Program, paths: StaticPaths, memory: Memory) -> None:
        super().__init__(program)
        self.paths = paths
        self.memory = memory
        self.independent: tuple[Value, ...] = ()
        """The arguments of the regions being run, which are inputs to a gradient taken inside."""

    def step(self, feed: Feed) -> dict[str, Tensor]:
        for value, array in fed_arrays(self.program, feed).items():
            self.bind(value, to_torch(array, value.type.dtype))
        for handle, content in self.memory.state.items():
            # Each read adds this zero, so the gradient at it is the sum over the reads.
            self.bind(handle, -torch.zeros_like(content) if handle.type.is_float else content)
        return dict(zip(self.program.output_names, self.block(self.program.body), strict=True))

    def stop(self, x: Tensor) -> Tensor:
        """`x` as a constant, to every gradient."""
        return x.detach()

    def gate(self, x: Tensor) -> Tensor:
        return tape.gate(x)

    def differentiate(self, op: Op, question: tape.Question) -> list[Tensor]:
        return tape.push_forward(question) if op.name == "jvp" else tape.differentiate(question)

    def follow_rule(
        self, rule: Block, captured: Mapping[Value, Native], args: Iterable[Tensor]
    ) -> list[Tensor]:
        """The tape calls this during a backward, when the captured names may have moved on."""
        backward = copy.copy(self)
        backward.values, backward.independent = dict(captured), ()
        return backward._enter(rule, args)

    # Values

    def bind(self, value: Value, native: Native) -> None:
        dtype = self.dtypes[value.type.dtype]
        native = _each(lambda x: x if x.dtype is dtype else x.to(dtype), native)
        if value in self.paths.blocked or not value.type.is_float:
            native = _each(self.stop, native)
        elif value in self.paths.gated:
            native = _each(self.gate, native)
        self.values[value] = native

    def operands(self, op: Op) -> list[Any]:
        return [widened(x) if isinstance(x, Tensor) else x for x in self.get(op.operands)]

    def lower(self, op: Op) -> Sequence[Any]:
        results = super().lower(op)
        return [self.stop(x) for x in results] if op.name in CONSTANT_TO_GRADIENTS else results

    def lower_constant(self, op: Op) -> list[Tensor]:
        return [to_torch(op.attrs["value"], op.result.type.dtype)]

    def lower_arange(self, op: Op) -> list[Tensor]:
        start, stop, step = (x.item() for x in self.get(op.operands))
        if not op.result.type.is_float:
            return [torch.tensor(range(start, stop, step), dtype=torch.int64)]
        (size,) = op.result.type.shape  # A static size comes from the bounds before rounding.
        count = max(math.ceil((stop - start) / step), 0) if size is None else size
        return [start + step * torch.arange(count, dtype=torch.float64)]

    def lower_array_stack(self, op: Op) -> list[Tensor]:
        (elements,) = self.get(op.operands)
        return [_stacked(elements, op.result)]

    def lower_dropout(self, op: Op) -> list[Tensor]:
        (x,), rate = self.operands(op), op.attrs["rate"]
        if not op.attrs["training"]:
            return [x]
        kept = self.stop(torch.rand(x.shape, generator=self.memory.random) >= rate)
        return [torch.where(kept, x / ((1 - rate) or 1), 0)]

    # State

    def _store(self, handle: Value, content: Tensor) -> Tensor:
        self.memory.state[handle] = self.stop(content.to(self.dtypes[handle.type.dtype]))
        return self.memory.state[handle]

    def lower_read_state(self, op: Op) -> list[Tensor]:
        (handle,) = op.operands
        content = self.memory.state[handle]
        return [content + self.values[handle] if handle.type.is_float else content]

    def lower_assign(self, op: Op) -> list[Tensor]:
        handle, value = op.operands
        if not handle.type.admits(shape := self.values[value].shape):
            raise ValueError(f"line {op.line}: cannot assign shape {list(shape)} to {handle.type}")
        return [self._store(handle, self.values[value])]

    def lower_read(self, op: Op) -> list[Tensor]:
        reader = self.program.readers[op.attrs["reader"]]
        batch = reader.batches[self.memory.positions[reader.name]]
        self.memory.positions[reader.name] += 1
        return [to_torch(batch, reader.type.dtype)]

    def lower_batch_norm(self, op: Op) -> list[Tensor]:
        x, _, _, scale, bias = SIGNATURES[op.name].arguments(self.operands(op), op.attrs)
        handles, momentum = op.operands[1:3], op.attrs["momentum"]
        mean, var = running = [widened(self.memory.state[handle]) for handle in handles]
        channels_last = x.movedim(1, -1)
        count = math.prod(channels_last.shape[:-1])
        if op.attrs["training"] and count == 1 and op.attrs["skip_single"]:
            return [x]
        if op.attrs["training"] and x.numel():
            var, mean = torch.var_mean(channels_last.reshape(count, -1), dim=0, correction=0)
            stored = var * count / (count - 1) if op.attrs["unbiased"] and count > 1 else var
            for handle, old, new in zip(handles, running, (mean, stored), strict=True):
                self._store(handle, momentum * old + (1 - momentum) * new)
        return [normalize(channels_last, mean, var, scale, bias, op.attrs["eps"]).movedim(-1, 1)]

    # Regions

    def _enter(self, block: Block, args: Iterable[Native]) -> list[Any]:
        outer = self.independent
        self.independent += block.args
        results = self.block(block, args)
        self.independent = outer
        return results

    def lower_if(self, op: Op) -> list[Native]:
        (predicate,), (then, otherwise) = self.get(op.operands), op.regions
        return self.block(then if predicate else otherwise)

    def lower_while(self, op: Op) -> list[Native]:
        carries, (condition, body) = self.get(op.operands), op.regions
        while self._enter(condition, carries)[0]:
            carries = self._enter(body, carries)
        return carries

    def lower_for(self, op: Op) -> list[Native]:
        count, *carries = self.get(op.operands)
        for index in range(int(count)):
            carries = self._enter(op.regions[0], [torch.tensor(index), *carries])
        return carries

    def lower_call(self, op: Op) -> list[Native]:
        return self._enter(op.regions[0], self.get(op.operands))

    lower_recompute = lower_call  # The tape keeps everything, which changes no value.

    def lower_custom_gradient(self, op: Op) -> list[Tensor]:
        (body, rule), arguments = op.regions, self.get(op.operands)
        captured = {value: self.values[value] for value in rule.captures()}
        results = self._enter(body, arguments)
        return tape.with_rule(results, arguments, partial(self.follow_rule, rule, captured))

    def lower_vmap(self, op: Op) -> list[Tensor]:
        rows = zip(*(x.unbind() for x in self.get(op.operands)), strict=True)
        runs = [self._enter(op.regions[0], row) for row in rows]
        return [_stacked([run[k] for run in runs], result) for k, result in enumerate(op.results)]

    def lower_parallel_do(self, op: Op) -> list[Tensor]:
        """The places advance together, op by op, so that they meet at each `all_sum`."""
        (body,) = op.regions
        places = [self._place(body, shards) for shards in self._shards(op)]
        for inner in body.ops:
            if inner.name == "all_sum":
                total = torch.stack([place.operands(inner)[0] for place in places]).sum(0)
                for place in places:
                    place.bind(inner.result, total)
                    place.independent += inner.results  # A place sees no other's ops.
            else:
                for place in places:
                    place.bind_all(inner.results, place.lower(inner))
        self.memory = places[0].memory
        parts = [[place.values[value] for place in places] for value in body.results]
        return [torch.cat(part) if part[0].ndim else torch.stack(part) for part in parts]

    def lower_all_sum(self, op: Op) -> list[Tensor]:
        raise AssertionError("parallel_do runs the all_sum ops of its own body")

    def _place(self, body: Block, shards: Iterable[Tensor]) -> Self:
        place = copy.copy(self)
        place.values, place.memory = dict(self.values), self.memory.copy()
        place.independent += body.args
        place.bind_all(body.args, shards)
        return place

    def _shards(self, op: Op) -> Iterable[tuple[Tensor, ...]]:
        tensors, splits = self.get(op.operands), []
        for x, lengths in zip(tensors, op.attrs["split_by"], strict=True):
            rows = np.ones(len(x), int) if lengths is None else tensors[lengths].numpy()
            sizes = [int(share.sum()) for share in np.array_split(rows, op.attrs["places"])]
            splits.append(torch.split_with_sizes(x, sizes))
        return zip(*splits, strict=True)

    # Gradients

    def _is_cut(self, value: Value, request: GradientRequest) -> bool:
        return value in self.paths.blocked or value in request.no_grad

    def _shut_gates(self, request: GradientRequest) -> list[Tensor]:
        cut = [v for v in (*request.no_grad, *self.independent) if v.type.is_float]
        return [x for native in self.get(cut) for x in _tensors(native) if x.requires_grad]

    def _gradients(self, op: Op, wrt: Sequence[Value]) -> list[Tensor]:
        request = GradientRequest.of(op)
        targets = self.get(request.targets)
        seeds = self.get(request.seeds) or [torch.ones_like(target) for target in targets]
        asked = [v for v in wrt if not self._is_cut(v, request)]
        question = tape.Question(targets, seeds, self.get(asked), self._shut_gates(request))
        found = dict(zip(asked, self.differentiate(op, question), strict=True))
        return [found[v] if v in found else torch.zeros_like(self.values[v]) for v in wrt]

    def lower_grad(self, op: Op) -> list[Tensor]:
        return self._gradients(op, GradientRequest.of(op).wrt)

    lower_append_backward = lower_grad

    def lower_jvp(self, op: Op) -> list[Tensor]:
        request = GradientRequest.of(op)
        asked = [k for k, value in enumerate(request.wrt) if not self._is_cut(value, request)]
        tangents = self.get(request.seeds[k] for k in asked)
        wrt = self.get(request.wrt[k] for k in asked)
        question = tape.Question(
            self.get(request.targets), tangents, wrt, self._shut_gates(request)
        )
        return self.differentiate(op, question)

    def lower_minimize(self, op: Op) -> list[Tensor]:
        (rate,) = self.get(GradientRequest.of(op).learning_rate)
        trained, optimizer = self.paths.trained[op], OPTIMIZERS[op.attrs["optimizer"]]
        for handle, gradient in zip(trained, self._gradients(op, trained), strict=True):
            before = self.memory.moments.get((op, handle), Moments())
            direction, after = optimizer(widened(gradient.detach()), before, op.attrs)
            self.memory.moments[op, handle] = after
            self._store(handle, self.memory.state[handle] - rate * direction)
        return []


def _stacked(rows: Sequence[Tensor], result: Value) -> Tensor:
    """Without rows, only the type of the result can tell its other sizes."""
    if rows:
        return torch.stack(tuple(rows))
    return torch.zeros([0, *(size or 0 for size in result.type.shape[1:])])


def _each(change: Callable[[Tensor], Tensor], native: Native) -> Native:
    return change(native) if isinstance(native, Tensor) else tuple(map(change, native))


def _tensors(native: Native) -> tuple[Tensor, ...]:
    return (native,) if isinstance(native, Tensor) else native
