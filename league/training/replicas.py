"""Data-parallel learning, by torch's DistributedDataParallel.

Replica 0 is the learner, with the replay. It deals each batch out; every replica takes the
gradient of its share, and all take the same step along the mean.
"""

import socket
from datetime import timedelta
from typing import NoReturn

import numpy as np
import torch
from safetensors.numpy import load, save
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from league.nets.device import resolve_device
from league.recipes.registry import seeded_network
from league.storage.archive import under_prefix
from league.storage.checkpoint import Checkpoint
from league.storage.league_file import League
from league.training.config import TrainConfig
from league.training.method import Columns, Method, SelfPlay
from league.training.optimiser import Optimiser

# A follower rightly waits for as long as there is no play. The coordinator notices a hang.
_FOREVER = timedelta(days=365)


def open_meeting(host: str) -> distributed.TCPStore:
    """Where the replicas find each other. Left to itself, it would listen on every interface."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, 0), family=family)
    port = listener.getsockname()[1]
    return distributed.TCPStore(
        host, port, is_master=True, wait_for_workers=False, master_listen_fd=listener.detach()
    )


def find_meeting(host: str, port: int) -> distributed.TCPStore:
    return distributed.TCPStore(host, port)


class Replica:
    """The `Method` that it wraps, with losses taken over all the replicas' shares."""

    def __init__(
        self, config: TrainConfig, method: Method, meeting: distributed.TCPStore, rank: int
    ) -> None:
        self._config, self._method, self._count = config, method, config.cluster.learners
        self._device = resolve_device(config.device)
        self._parallel: nn.Module | None = None
        distributed.init_process_group(
            "cpu:gloo,cuda:nccl" if self._device.type == "cuda" else "gloo",
            store=meeting,
            rank=rank,
            world_size=self._count,
            timeout=_FOREVER,
        )

    def network(self) -> nn.Module:
        return self._method.network()

    def self_play(self, rng: np.random.Generator) -> SelfPlay:
        return self._method.self_play(rng)

    def yardstick(self, league: League) -> dict[str, float]:
        return self._method.yardstick(league)

    def losses(
        self, network: nn.Module, batches: dict[str, Columns], rng: np.random.Generator
    ) -> dict[str, Tensor]:
        shares = [_share(batches, rank, self._count) for rank in range(self._count)]
        for rank in range(1, self._count):
            _send(shares[rank], int(rng.integers(2**63)), rank)
        return self._joint_losses(network, shares[0], rng)

    def follow(self, checkpoint: Checkpoint | None) -> NoReturn:
        """The life of every replica but the first."""
        config = self._config
        network = seeded_network(self._method, config.seed).to(self._device)
        optimiser = Optimiser(network, config.learner)
        if checkpoint is not None:
            state, weights = (under_prefix(p, checkpoint.arrays) for p in ("optimiser", "weights"))
            optimiser.restore(state, weights, checkpoint.counters["learner_steps"])
        torch.set_flush_denormal(True)  # As the learner does, or their weights would drift apart.
        while True:
            share, seed = _receive()
            optimiser.step(self._joint_losses(network, share, np.random.default_rng(seed)))

    def _joint_losses(
        self, network: nn.Module, share: dict[str, Columns], rng: np.random.Generator
    ) -> dict[str, Tensor]:
        """Each has the mean's value, so that all replicas see a non-finite one together."""
        if self._parallel is None:
            self._parallel = DistributedDataParallel(network, find_unused_parameters=True)
        own = self._method.losses(self._parallel, share, rng)
        means = torch.stack(list(own.values())).detach() / self._count
        distributed.all_reduce(means)
        return {name: own[name] - own[name].detach() + means[i] for i, name in enumerate(own)}


def _share(batches: dict[str, Columns], rank: int, count: int) -> dict[str, Columns]:
    return {
        table: {name: np.ascontiguousarray(column[rank::count]) for name, column in batch.items()}
        for table, batch in batches.items()
    }


def _send(share: dict[str, Columns], seed: int, rank: int) -> None:
    """As safetensors, because nothing that arrives over this open channel may be a pickle."""
    arrays = {f"{table}/{name}": a for table, batch in share.items() for name, a in batch.items()}
    content = torch.frombuffer(bytearray(save(arrays)), dtype=torch.uint8)
    distributed.send(torch.tensor([len(content), seed]), rank)
    distributed.send(content, rank)


def _receive() -> tuple[dict[str, Columns], int]:
    header = torch.empty(2, dtype=torch.int64)
    distributed.recv(header, 0)
    size, seed = header.tolist()
    content = torch.empty(size, dtype=torch.uint8)
    distributed.recv(content, 0)
    arrays = load(content.numpy().tobytes())
    tables = {key.partition("/")[0] for key in arrays}
    return {table: under_prefix(table, arrays) for table in tables}, seed
