"""Where replicas listen and which GPUs they see, with stand-ins for Ray and the interfaces."""

import json
import os
from types import SimpleNamespace

import psutil
import pytest
import ray
import torch

from league import InputError
from league.cluster.replica_links import prepare_links

INTERFACES = {"lo": "127.0.0.1", "eth0": "192.0.2.1", "eth1": "10.0.0.1"}


@pytest.fixture
def meet(monkeypatch):
    """Replica 0 meets the others. Each is its node, its address and its GPUs."""
    listed = {k: [SimpleNamespace(address=a)] for k, a in INTERFACES.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: listed)

    def run(own, *others, **environment):
        context = SimpleNamespace(
            get_node_id=lambda: own[0], get_accelerator_ids=lambda: {"GPU": own[2]}
        )
        monkeypatch.setattr(ray, "get_runtime_context", lambda: context)
        monkeypatch.setattr(ray.util, "get_node_ip_address", lambda: own[1])
        monkeypatch.setattr(os, "environ", environment)
        store = torch.distributed.HashStore()
        for rank, seat in enumerate(others, 1):
            store.set(f"seat/{rank}", json.dumps(seat))
        prepare_links(store, 0, 1 + len(others))
        return environment["GLOO_SOCKET_IFNAME"], environment["NCCL_SOCKET_IFNAME"]

    return run


def test_replicas_on_one_machine_keep_to_the_loopback(meet):
    here = "a", "10.0.0.1", []
    assert meet(here, here) == meet(here, here, GLOO_SOCKET_IFNAME="eth0") == ("lo", "=lo")


def test_replicas_on_several_take_the_interface_of_ray_or_of_the_user(meet):
    here, there, translated = ("a", "10.0.0.1", []), ("b", "10.0.0.2", []), ("a", "10.9.9.9", [])
    assert meet(here, there) == ("eth1", "=eth1")
    assert meet(here, there, NCCL_SOCKET_IFNAME="ib") == ("eth1", "ib")
    assert meet(translated, there, GLOO_SOCKET_IFNAME="eth1") == ("eth1", "=eth1")
    with pytest.raises(InputError, match="GLOO_SOCKET_IFNAME"):
        meet(translated, there)


def test_a_replica_sees_its_fellows_gpus_on_its_node_and_uses_its_own(meet, monkeypatch):
    chosen = []
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "set_device", chosen.append)
    meet(("a", "10.0.0.1", ["3"]), ("a", "10.0.0.1", ["1"]), ("b", "10.0.0.2", ["0"]))
    assert (os.environ["CUDA_VISIBLE_DEVICES"], chosen) == ("1,3", [1])
