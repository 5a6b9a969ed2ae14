"""Choosing where torch runs."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from league.nets.runtime.backend import Backend, ModuleFactory, Server
from league.nets.runtime.gpus import usable_gpus
from league.nets.weights import Weights
from league_base.errors import InputError

if TYPE_CHECKING:
    import torch

Place = str | Server  # auto, cpu, cuda, or an inference server

_place: ContextVar[Place] = ContextVar("place", default="auto")


@contextmanager
def evaluating_on(place: Place) -> Iterator[None]:
    """Evaluators that this thread builds meanwhile run there."""
    token = _place.set(place)
    try:
        yield
    finally:
        _place.reset(token)


def current_place() -> Place:
    return _place.get()


def resolve_device(name: str) -> "torch.device":
    """`auto` is CUDA where torch can use it, and else the CPU."""
    import torch

    if name == "auto":
        name = "cuda" if usable_gpus().cards else "cpu"
    if name == "cuda" and (fault := usable_gpus().fault):
        raise InputError(f"device is 'cuda', but {fault}; use 'auto' or 'cpu'")
    return torch.device(name)


def open_backend(place: Place, module: ModuleFactory, weights: Weights) -> Backend:
    """With a server, this process never loads torch."""
    if isinstance(place, str):
        from league.nets.runtime.torch_backend import TorchBackend

        backend: Backend = TorchBackend(module(), resolve_device(place))
    else:
        backend = place.backend()
    backend.load(weights)
    return backend


def served(networks: Iterable[Weights]) -> list[Backend]:
    """A backend for each, if evaluators now run in a server. Otherwise none."""
    if isinstance(place := current_place(), str):
        return []
    backends = []
    for weights in networks:
        backends.append(place.backend())
        backends[-1].load(weights)
    return backends
