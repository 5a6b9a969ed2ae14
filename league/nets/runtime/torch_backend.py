"""A module run by torch in this process: directly on a CPU, and as CUDA graphs on a GPU."""

import threading
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
import torch
from torch import nn

from league.nets.runtime.backend import Columns, Tensors
from league.nets.runtime.cuda_graph import (
    Recording,
    Rehearsal,
    gpu_turn,
    record,
    trying_kernels,
    tune_cuda,
)
from league.nets.weights import Weights, load_weights

_SMALLEST_BATCH = 16

Ticket = tuple[Tensors, "torch.cuda.Event | None"]


def padded_size(rows: int) -> int:
    """One of two fixed sizes in each doubling, so that few graphs need recording."""
    step = max(_SMALLEST_BATCH, 1 << max(0, (rows - 1).bit_length() - 2))
    return rows + -rows % step


class TorchBackend:
    """A module may offer `prepare_inference()`, which is called whenever its weights change."""

    def __init__(self, module: nn.Module, device: torch.device, **options: Any) -> None:
        """`options` go to the module's `forward`."""
        self._device, self._options = device, options
        self._graphs: dict[tuple, tuple[Tensors, Recording]] = {}
        self._is_graphed = device.type == "cuda"
        self._lock: AbstractContextManager = gpu_turn if self._is_graphed else threading.Lock()
        if self._is_graphed:
            tune_cuda()
        with self._lock:
            self._module = module.to(device).eval()
            self._prepare()

    def load(self, weights: Weights) -> None:
        with self._lock:
            load_weights(self._module, weights)
            self._prepare()

    @torch.no_grad()
    def submit(self, *parts: Columns) -> Ticket:
        """The parts' rows, one after another, are one batch."""
        if self._is_graphed:
            with gpu_turn:
                return self._submit_to_gpu(parts)
        joined = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        return self._forward({name: torch.from_numpy(c) for name, c in joined.items()}), None

    def is_ready(self, ticket: Ticket) -> bool:
        return ticket[1] is None or ticket[1].query()

    def collect(self, ticket: Ticket) -> Columns:
        outputs, event = ticket
        if event is not None:
            event.synchronize()
        return {name: output.numpy() for name, output in outputs.items()}

    @torch.no_grad()
    def _prepare(self) -> None:
        if prepare := getattr(self._module, "prepare_inference", None):
            prepare()

    def _forward(self, inputs: Tensors) -> Tensors:
        outputs = self._module(inputs, **self._options)._asdict()
        return {name: output.float().contiguous() for name, output in outputs.items()}

    def _submit_to_gpu(self, parts: tuple[Columns, ...]) -> Ticket:
        """Nothing here waits for the GPU. Rows past the batch hold earlier, harmless inputs."""
        rows = sum(len(next(iter(part.values()))) for part in parts)
        inputs, recording = self._graph_for(parts[0], padded_size(rows))
        for name, column in inputs.items():
            staged = torch.empty((rows, *column.shape[1:]), dtype=column.dtype, pin_memory=True)
            np.concatenate([part[name] for part in parts], out=staged.numpy())
            column[:rows].copy_(staged, non_blocking=True)
        outputs = {name: o[:rows].to("cpu", non_blocking=True) for name, o in recording().items()}
        event = torch.cuda.Event(blocking=True)
        event.record()
        return outputs, event

    def _graph_for(self, example: Columns, size: int) -> tuple[Tensors, Recording]:
        key = size, *((name, column.shape[1:], column.dtype) for name, column in example.items())
        if key not in self._graphs:
            inputs = {
                name: torch.from_numpy(column[:1].repeat(size, axis=0)).to(self._device)
                for name, column in example.items()
            }
            with trying_kernels(size):
                with Rehearsal(self._device) as rehearsal:
                    self._forward(inputs)
                self._forward(inputs)  # Kernels are chosen or compiled, which no graph can do.
                self._graphs[key] = inputs, record(lambda: self._forward(inputs), rehearsal)
        return self._graphs[key]
