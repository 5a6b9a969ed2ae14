"""Asking torch whether a GPU is usable, with stand-ins for its answers."""

from types import SimpleNamespace

import pytest
import torch

from league.nets.runtime import gpus
from league.nets.runtime.device import resolve_device
from league_envs import InputError


@pytest.fixture
def listed(monkeypatch):
    """Torch lists two cards."""
    cards = [SimpleNamespace(name="A card", total_memory=size) for size in (24e9, 16e9)]
    answers = {"is_available": lambda: True, "device_count": lambda: 2}
    answers |= {"get_device_properties": cards.__getitem__, "mem_get_info": lambda: (20e9, 24e9)}
    for name, answer in answers.items():
        monkeypatch.setattr(torch.cuda, name, answer)
    monkeypatch.setattr(torch, "ones", lambda *_, **__: torch.zeros(1))
    gpus.usable_gpus.cache_clear()
    yield
    gpus.usable_gpus.cache_clear()


def test_auto_is_cuda_where_a_kernel_runs(listed):
    assert resolve_device("auto").type == "cuda"
    assert gpus.usable_gpus().choice == "GPU (2 × A card, 16 GB free)"


def test_a_listed_gpu_that_runs_no_kernel_is_not_used(listed, monkeypatch):
    def fail(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nMore advice")

    monkeypatch.setattr(torch, "ones", fail)
    assert resolve_device("auto").type == "cpu"
    with pytest.raises(InputError, match="no kernel image is available; use 'auto' or 'cpu'"):
        resolve_device("cuda")


def test_a_planner_leaves_the_trial_to_a_child(listed, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    found = gpus.gpus_for_others.__wrapped__()
    assert (found.cards, "CUDA" in found.fault) == (0, True)
    assert not gpus.usable_gpus.cache_info().currsize
