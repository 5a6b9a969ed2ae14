"""Two stand-ins for a GPU: graphs that replay what torch did and not what Python would do again,
and the meta device, whose tensors have sizes but no values."""

import threading
import weakref
from contextlib import contextmanager
from functools import cache
from types import SimpleNamespace

import numpy as np
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from league.nets.runtime import cuda_graph
from league.recipes.presets import merge, presets, resolve_config
from league.recipes.registry import recipe_for
from league.training import stepper
from league.training.learner import Learner

BRIEF = {
    "device": "cpu",
    "network": {"body": "sparse", "width": 64, "depth": 1},
    "search.simulations": 2,
    "self_play": {"games": 4, "plies": 4, "max_plies": 3, "random_plies": 1},
    "replay": {"capacity": 1000, "minimum": 1},
}


def tensors_in(tree):
    return [leaf for leaf in tree_leaves(tree) if isinstance(leaf, torch.Tensor)]


class Graph(TorchDispatchMode):
    """As in CUDA, numbers and addresses are frozen, and a capture leaves memory as it was."""

    def __init__(self):
        super().__init__()
        self._tape, self._before = [], {}

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        given = tree_map_only(torch.Tensor, torch.detach, (args, kwargs or {}))
        for storage in (tensor.untyped_storage() for tensor in tensors_in(given)):
            if storage not in self._before:
                self._before[storage] = storage.clone()
        result = func(*args, **(kwargs or {}))
        if not func.is_view and torch.Tag.inplace_view not in func.tags:
            self._tape.append((func, *given, [tensor.detach() for tensor in tensors_in(result)]))
        return result

    def undo(self):
        for storage, content in self._before.items():
            storage.copy_(content)

    @torch.no_grad()
    def replay(self):
        for func, args, kwargs, outputs in self._tape:
            for output, new in zip(outputs, tensors_in(func(*args, **kwargs)), strict=True):
                if new.data_ptr() != output.data_ptr():
                    output.copy_(new)


def pretend_cuda(monkeypatch):
    """CPU tensors take the GPU's paths. Returns each capture's graph, weakly, and its pool."""
    captures, capturing, empty = [], threading.Lock(), torch.empty

    @contextmanager
    def capture(graph, pool, capture_error_mode):
        assert capturing.acquire(blocking=False), "A process has one capture at a time."
        captures.append(SimpleNamespace(graph=weakref.ref(graph), pool=pool))
        try:
            with graph:
                yield
            graph.undo()
        finally:
            capturing.release()

    event = SimpleNamespace(record=list, synchronize=list)
    parts = {"CUDAGraph": Graph, "graph": capture, "graph_pool_handle": object}
    parts |= {"current_stream": list, "set_stream": list, "Event": lambda blocking: event}
    for name, part in parts.items():
        monkeypatch.setattr(torch.cuda, name, part)
    monkeypatch.setattr(torch, "empty", lambda *shape, pin_memory=False, **k: empty(*shape, **k))
    monkeypatch.setattr(torch.Tensor, "is_cpu", property(lambda _: False), raising=False)
    monkeypatch.setattr(cuda_graph, "_graphs", cuda_graph._Graphs())
    return captures


class MetaRun(cuda_graph.Rehearsal):
    """Also counts the most bytes that the meta device has held."""

    def __init__(self):
        super().__init__(torch.device("meta"))
        self.peak, self._held = 0, weakref.WeakKeyDictionary()

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        if func.overloadpacket is torch.ops.aten._fused_adamw_:  # It has no meta kernel.
            assert all(tensor.is_meta for tensor in tensors_in((args, kwargs)))
            return None
        result = super().__torch_dispatch__(func, types, args, kwargs)
        for storage in (t.untyped_storage() for t in tensors_in(result) if t.is_meta):
            self._held[storage] = storage.nbytes()
        self.peak = max(self.peak, sum(self._held.values()))
        return result


@cache
def played(preset):
    """A few of its samples by table, which do not depend on the network."""
    own = resolve_config(presets()[preset])
    brief = BRIEF if recipe_for(own).has_elo else {**BRIEF, "self_play": {"games": 1}}
    config, rng = resolve_config(presets()[preset], brief), np.random.default_rng(0)
    parameters = Learner(config, recipe := recipe_for(config), None).parameters()
    self_play = recipe.self_play(rng)
    while not all((samples := self_play.play(parameters).samples).values()):
        pass
    return samples


def preset_with(preset, **changes):
    return resolve_config(presets()[preset], merge({"device": "cpu"}, changes))


def gpu_stepper(preset, config):
    """With samples in its replay, and an optimiser that keeps its rate on the device."""
    recipe = recipe_for(config)
    own = stepper.Stepper(config, recipe, None)
    own.optimiser._device = torch.device("cuda")
    for table, samples in played(preset).items():
        own.add(table, samples | recipe.encode(samples), 0)
    return own


def step_on_meta(preset, config, monkeypatch):
    """A real step at full size. The run's `obstacle` is the step's, and its `peak` has replay."""
    played(preset)
    with monkeypatch.context() as patch, MetaRun() as run:
        patch.setattr(stepper, "resolve_device", lambda _: torch.device("meta"))
        patch.setattr(stepper, "check_memory", lambda *_: None)
        patch.setattr(stepper, "seeded_network", _meta_network)
        own, rng = gpu_stepper(preset, config), np.random.default_rng(0)
        rows = {name: table.draw((own._batch_size,), rng) for name, table in own._replay.items()}
        own.optimiser.begin_step()
        run.obstacle = None
        own._step(rows)
    return run


def _meta_network(recipe, seed):
    with torch.device("meta"):
        return recipe.network()
