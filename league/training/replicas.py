"""Data-parallel learning, with a shard of replay in each replica.

Replica 0 is the learner's. It deals each new sample to one replica, once. Every replica then draws
from its own shard, and all take the same step along the mean of their gradients.
"""

import json
from datetime import timedelta
from typing import Any, NoReturn

import numpy as np
import torch
from safetensors.numpy import load, save
from torch import Tensor, distributed

from league.nets.runtime.backend import Columns
from league.nets.runtime.device import resolve_device
from league.storage.checkpoint import Checkpoint
from league.training.config import TrainConfig
from league.training.recipe import Recipe
from league.training.stepper import Stepper

# A follower rightly waits for as long as there is no play. The coordinator notices a hang.
_FOREVER = timedelta(days=365)


class Replica(Stepper):
    def __init__(
        self,
        config: TrainConfig,
        recipe: Recipe,
        checkpoint: Checkpoint | None,
        store: distributed.Store,
        rank: int,
    ) -> None:
        self._store = store  # Torch does not keep the Python object alive.
        distributed.init_process_group(
            "cpu:gloo,cuda:nccl" if resolve_device(config.device).type == "cuda" else "gloo",
            store=store,
            rank=rank,
            world_size=config.cluster.learners,
            timeout=_FOREVER,
        )
        super().__init__(config, recipe, checkpoint)

    def add(self, table: str, samples: Columns, start: int) -> None:
        """Sample n goes to replica n mod replicas, as its number n div replicas."""
        count = self._replicas
        for rank in range(count):
            skipped = (rank - start) % count
            shard = {n: np.ascontiguousarray(c[skipped::count]) for n, c in samples.items()}
            if rank:
                _send(rank, {"table": table, "start": (start + skipped) // count}, shard)
            else:
                super().add(table, shard, (start + skipped) // count)

    def train(self, tables: list[str], steps: int, seed: int) -> None:
        for rank in range(1, self._replicas):
            _send(rank, {"tables": tables, "steps": steps, "seed": seed + rank}, {})
        super().train(tables, steps, seed)

    def follow(self) -> NoReturn:
        """The life of every replica but the first."""
        while True:
            command, shard = _receive()
            if "table" in command:
                super().add(samples=shard, **command)
            else:
                super().train(**command)

    def _combine(
        self, terms: Tensor, gradients: list[list[Tensor]]
    ) -> tuple[Tensor, list[list[Tensor]]]:
        """The losses go along, so that all replicas see a non-finite one together."""
        own = [terms, *(sum(slopes[1:], slopes[0]) for slopes in zip(*gradients, strict=True))]
        joined = torch.cat(own)
        distributed.all_reduce(joined)
        terms, *slopes = joined.split([len(part) for part in own])
        return terms, [slopes]


def _send(rank: int, command: dict[str, Any], shard: Columns) -> None:
    """As JSON and safetensors, because nothing that arrives over this channel may be a pickle."""
    parts = json.dumps(command).encode(), save(shard)
    distributed.send(torch.tensor([len(part) for part in parts]), rank)
    distributed.send(torch.frombuffer(bytearray().join(parts), dtype=torch.uint8), rank)


def _receive() -> tuple[dict[str, Any], Columns]:
    sizes = torch.empty(2, dtype=torch.int64)
    distributed.recv(sizes, 0)
    content = torch.empty(int(sizes.sum()), dtype=torch.uint8)
    distributed.recv(content, 0)
    command, shard = (part.numpy().tobytes() for part in content.split(sizes.tolist()))
    return json.loads(command), load(shard)
