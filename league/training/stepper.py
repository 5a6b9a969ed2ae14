"""One copy of the network, with its replay and its optimiser, taking gradient steps.

On a GPU a whole step, from drawing the batch to averaging the weights, is one CUDA graph, and
nothing is read back. On a CPU each thread takes a share of the batch, and then of the update.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from league.nets.runtime.backend import Columns, Tensors
from league.nets.runtime.cuda_graph import Recording, Rehearsal, record, trying_kernels, tune_cuda
from league.nets.runtime.device import resolve_device
from league.nets.weights import Weights
from league.storage.archive import under_prefix
from league.storage.checkpoint import Checkpoint
from league.training.config import TrainConfig
from league.training.footprint import check_memory
from league.training.optimiser import Optimiser
from league.training.recipe import Recipe, seeded_network
from league.training.replay import Replay

_STEPS_BEFORE_RECORDING = 2
_LEAST_ROWS = 64  # for a thread


class Stepper:
    def __init__(self, config: TrainConfig, recipe: Recipe, checkpoint: Checkpoint | None) -> None:
        """With replicas, it has its share of the batch and of replay's capacity."""
        self._recipe, self._device = recipe, resolve_device(config.device)
        check_memory(config, recipe)
        self._replicas = replicas = config.cluster.learners
        self._batch_size = math.ceil(config.learner.batch_size / replicas)
        shard = {
            k: math.ceil(getattr(config.replay, k) / replicas) for k in ("capacity", "minimum")
        }
        self._replay_config = config.replay.model_copy(update=shard)
        self._replay: dict[str, Replay] = {}
        network = seeded_network(recipe, config.seed).to(self._device).train()
        self._threads = self._start_threads(int(config.cluster.learner_cpus), network)
        self.optimiser = Optimiser(network, config.learner, self._threads)
        if checkpoint is not None:
            state, weights = (under_prefix(p, checkpoint.arrays) for p in ("optimiser", "weights"))
            self.optimiser.restore(state, weights, checkpoint.counters["learner_steps"])
        self._is_recorded = self._device.type == "cuda" and recipe.has_static_step and replicas == 1
        self._graph: tuple[Any, int, Tensors, Recording | None] = None, 0, {}, None
        self._rehearsal = Rehearsal(self._device)
        self._queued: torch.cuda.Event | None = None
        self._loss_sums: Tensors = {}
        self._loss_steps = 0
        if self._device.type == "cuda":
            tune_cuda()

    def add(self, table: str, samples: Columns, start: int) -> None:
        """`start` is the number of the first of them."""
        if table not in self._replay:
            place = self._device if self._recipe.has_static_step else "cpu"
            self._replay[table] = Replay(self._replay_config, place)
        self._replay[table].add(samples, start)

    def train(self, tables: list[str], steps: int, seed: int) -> None:
        rng = np.random.default_rng(seed)
        drawn = {name: self._replay[name].draw((steps, self._batch_size), rng) for name in tables}
        step = self._recorded_step if self._is_recorded else self._step
        with _subnormals_flushed(), trying_kernels(self._batch_size):
            for at in range(steps):
                self.optimiser.begin_step()
                step({name: rows[at] for name, rows in drawn.items()})
        self._loss_steps += steps
        if self._device.type == "cuda":
            self._keep_pace()

    def averaged_weights(self) -> Weights:
        self._check_finite(self._loss_sums.values())
        return self.optimiser.averaged_weights()

    def losses(self) -> dict[str, float]:
        """Their means since the last call."""
        self._check_finite(self._loss_sums.values())
        steps, self._loss_steps = self._loss_steps, 0
        means = {name: total.item() / steps for name, total in self._loss_sums.items() if steps}
        for total in self._loss_sums.values():
            total.zero_()
        return means

    def _step(self, rows: Tensors) -> None:
        shares = [
            {name: r.tensor_split(self._threads)[thread] for name, r in rows.items()}
            for thread in range(self._threads)
        ]
        found = self._in_threads(self._gradients, shares)
        terms, gradients = self._combine(
            torch.stack([each[1] for each in found]).sum(dim=0), [each[2] for each in found]
        )
        if terms.is_cpu:
            self._check_finite([terms.sum()])
        for name, term in zip(found[0][0], terms.unbind(), strict=True):
            if name not in self._loss_sums:
                self._loss_sums[name] = torch.zeros_like(term, dtype=torch.float64)
            self._loss_sums[name] += term
        self._in_threads(partial(self.optimiser.update, gradients), range(self._threads))

    def _gradients(self, rows: Tensors) -> tuple[list[str], Tensor, list[Tensor]]:
        """The losses' names, and this share's part in their values and in the gradient."""
        batches = {name: self._replay[name].take(own) for name, own in rows.items()}
        losses = self._recipe.losses(self.optimiser.network, batches)
        terms = torch.stack(list(losses.values())) / (self._threads * self._replicas)
        parameters = list(self.optimiser.parameters.values())
        slopes = torch.autograd.grad(terms.sum(), parameters, materialize_grads=True)
        return list(losses), terms.detach(), [slope.contiguous().view(-1) for slope in slopes]

    def _combine(
        self, terms: Tensor, gradients: list[list[Tensor]]
    ) -> tuple[Tensor, list[list[Tensor]]]:
        """Replicas add theirs here."""
        return terms, gradients

    def _recorded_step(self, rows: Tensors) -> None:
        layout = [(name, self._replay[name].layout) for name in rows]
        if layout != self._graph[0]:
            fixed = {name: own.clone() for name, own in rows.items()}
            self._graph = layout, self.optimiser.steps + _STEPS_BEFORE_RECORDING, fixed, None
            with Rehearsal(self._device) as self._rehearsal:
                return self._step(rows)
        _, due, fixed, recording = self._graph
        if self.optimiser.steps < due:
            return self._step(rows)
        if recording is None:
            recording = record(partial(self._step, fixed), self._rehearsal)
            self._graph = layout, due, fixed, recording
        for name, own in rows.items():
            fixed[name].copy_(own)
        return recording()

    def _keep_pace(self) -> None:
        """Wait for the steps of the call before, so that the GPU's queue is short but not empty."""
        earlier, self._queued = self._queued, torch.cuda.Event(blocking=True)
        self._queued.record()
        if earlier is not None:
            earlier.synchronize()

    def _start_threads(self, cores: int, network: torch.nn.Module) -> int:
        """Threads would race to update a buffer, so then torch divides each operation instead."""
        if self._device.type != "cpu" or cores < 2:
            return 1
        has_buffers = len(network.state_dict()) > len(list(network.parameters()))
        count = 1 if has_buffers else max(1, min(cores, self._batch_size // _LEAST_ROWS))
        torch.set_num_threads(cores // count)
        self._pool = ThreadPoolExecutor(count, initializer=partial(torch.set_flush_denormal, True))
        return count

    def _in_threads(self, work: Callable[[Any], Any], pieces: Iterable[Any]) -> list[Any]:
        first, *others = pieces
        futures = [self._pool.submit(work, piece) for piece in others]
        return [work(first), *(future.result() for future in futures)]

    def _check_finite(self, losses: Iterable[Tensor]) -> None:
        if not all(math.isfinite(loss.item()) for loss in losses):
            raise self.optimiser.diverged("loss is")


@contextmanager
def _subnormals_flushed() -> Iterator[None]:
    """The moments of rare patterns decay into subnormal numbers, which are very slow."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
