"""The ranks' exchanges, as collectives of torch.distributed.

An exchange starts with a header from each rank, on the host: where the rank is, and the shapes of
what it will send; or the error that it has met. So shards may be uneven, and no rank waits for one
that has failed. Then come one `all_gather` and one `all_reduce` for each dtype that has data.
"""

from __future__ import annotations

import atexit
import os
import pickle
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, NamedTuple

import torch
import torch.distributed as dist
from torch import Tensor

from gradspec_reference.ranks.packing import (
    Layout,
    Outline,
    pack,
    put_together,
    sizes,
    take_apart,
    unpack,
)
from gradspec_reference.runtime.device import HOST
from gradspec_reference.runtime.peers import Collective, Parts, Peers

TORCHRUN = "torchrun"
"""The value of the option `ranks` by which a process joins a group that another has started."""


class RanksLost(RuntimeError):
    """A rank has died or does not answer. The others cannot go on."""


class Header(NamedTuple):
    site: str
    outlines: Sequence[tuple[Hashable, Outline]] = ()
    parts: Sequence[Layout] = ()
    terms: Sequence[Layout] = ()


def device_of_rank(first: str) -> str:
    """The ranks of one machine take its devices in order, starting with the one that is named."""
    if "LOCAL_RANK" not in os.environ:
        raise ValueError(f"ranks={TORCHRUN} is for a process that torchrun has started")
    kind, _, index = first.partition(":")
    if kind in ("cpu", "lazy"):  # Each process has one of its own.
        return first
    return f"{kind}:{int(index or 0) + int(os.environ['LOCAL_RANK'])}"


def portable(error: Exception) -> Exception:
    """The error, or its text if it cannot be rebuilt in another process."""
    try:
        copy: Exception = pickle.loads(pickle.dumps(error))
    except Exception:
        return RuntimeError(f"{type(error).__name__}: {error}")
    return copy


class Group(Peers):
    issued: list[Collective]

    def __init__(self, device: torch.device, timeout: float) -> None:
        patience = timedelta(seconds=timeout)
        if not dist.is_initialized():
            dist.init_process_group("gloo")
            atexit.register(_leave)
        self.rank, self.count = dist.get_rank(), dist.get_world_size()
        self.issued = []
        self._device = device
        self._announced: Exception | None = None
        self._hosts = dist.new_group(backend="gloo", timeout=patience)
        if device.type == "cuda":
            torch.cuda.set_device(device)
            self._wire, self._devices = device, dist.new_group(backend="nccl", timeout=patience)
        else:
            self._wire, self._devices = HOST, self._hosts

    @contextmanager
    def step(self) -> Iterator[None]:
        self.issued = []
        try:
            yield
            self._agree(Header("the end of the step"))
        except RanksLost:
            raise
        except Exception as error:
            if error is not self._announced:  # The others learn of it at their next exchange.
                error.add_note(f"on rank {self.rank}")
                self._gather_headers(portable(error))
            raise
        finally:
            self._announced = None

    def exchange(self, site: str, parts: Parts, terms: list[Tensor]) -> tuple[Parts, list[Tensor]]:
        tensors: list[Tensor] = []
        outlines = [(key, take_apart(part, tensors)) for key in parts for part in parts[key]]
        own = Header(site, outlines, [*map(Layout.of, tensors)], [*map(Layout.of, terms)])
        headers = self._agree(own)
        with self._communicating():
            received = self._all_gather(tensors, [header.parts for header in headers])
            sums = self._all_reduce(terms, headers[0].terms)
        gathered: Parts = {}
        for header, theirs in zip(headers, map(iter, received), strict=True):
            for key, outline in header.outlines:
                gathered.setdefault(key, []).append(put_together(outline, theirs))
        return gathered, sums

    def _agree(self, own: Header) -> list[Header]:
        """Every rank's header. A collective whose sides do not match would abort or hang."""
        headers = self._gather_headers(own)
        for header in headers:
            if isinstance(header, Exception):
                self._announced = header
                raise header
        first = headers[0]
        for rank, header in enumerate(headers):
            if header.site != first.site:
                raise RuntimeError(
                    f"the ranks took different paths: rank 0 is at {first.site}, "
                    f"and rank {rank} at {header.site}"
                )
            if header.terms and header.terms != first.terms:
                shapes = (", ".join(map(str, side.terms)) for side in (first, header))
                raise ValueError("cannot add {} of rank 0 to {} of rank {}".format(*shapes, rank))
        return headers

    def _gather_headers(self, own: Header | Exception) -> list[Any]:
        headers: list[Any] = [None] * self.count
        self.issued.append(Collective("header", 0))
        with self._communicating():
            dist.all_gather_object(headers, own, self._hosts)
        return headers

    def _all_gather(
        self, tensors: list[Tensor], layouts: list[Sequence[Layout]]
    ) -> list[list[Tensor]]:
        """Each rank's tensors, given each rank's layouts."""
        buffers: list[dict[torch.dtype, Tensor]] = [{} for _ in layouts]
        for dtype in dict.fromkeys(layout.dtype for theirs in layouts for layout in theirs):
            size = max(sum(sizes(theirs, dtype)) for theirs in layouts)
            own = pack(tensors, dtype, size, self._wire)
            received = [torch.empty_like(own) for _ in layouts]
            if size:
                self.issued.append(Collective("all_gather", size))
                dist.all_gather(received, own, self._devices)
            for theirs, buffer in zip(buffers, received, strict=True):
                theirs[dtype] = buffer.to(self._device)
        return list(map(unpack, buffers, layouts))

    def _all_reduce(self, terms: list[Tensor], layouts: Sequence[Layout]) -> list[Tensor]:
        buffers = {}
        for dtype in dict.fromkeys(layout.dtype for layout in layouts):
            size = sum(sizes(layouts, dtype))
            total = pack(terms, dtype, size, self._wire)
            if size:
                self.issued.append(Collective("all_reduce", size))
                dist.all_reduce(total, group=self._devices)
            buffers[dtype] = total.to(self._device)
        return unpack(buffers, layouts)

    @contextmanager
    def _communicating(self) -> Iterator[None]:
        try:
            # Gloo's threads write the buffers, which only inference mode may do to its own tensors.
            with torch.inference_mode(False):
                yield
        except Exception as error:
            raise RanksLost(f"rank {self.rank} has lost the others: {error}") from error


def _leave() -> None:
    if dist.is_initialized():
        dist.destroy_process_group()
