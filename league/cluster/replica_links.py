"""How the learner's replicas reach each other. Gloo and NCCL check no token, so they listen on
the loopback if all replicas are on one machine, and else on the one interface that Ray uses."""

import json
import os
from ipaddress import ip_address
from typing import NamedTuple

import psutil
import ray
import torch
from torch import distributed

from league.cluster.visibility import VISIBLE, given_gpus
from league_base.errors import InputError

_GLOO, _NCCL = "GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"


class _Seat(NamedTuple):
    node: str
    host: str
    gpus: list[str]


def prepare_links(store: distributed.Store, rank: int, replicas: int) -> None:
    """Each replica calls it, before it uses CUDA."""
    node = ray.get_runtime_context().get_node_id()
    own = _Seat(node, ray.util.get_node_ip_address(), list(map(str, given_gpus())))
    store.set(f"seat/{rank}", json.dumps(own))
    seats = [_Seat(*json.loads(store.get(f"seat/{each}"))) for each in range(replicas)]
    _choose_interface(own.host, all(seat.host == own.host for seat in seats))
    if own.gpus:  # NCCL goes straight from one GPU to another only if each replica sees both.
        shared = sorted(gpu for seat in seats if seat.node == node for gpu in seat.gpus)
        os.environ[VISIBLE] = ",".join(shared)
        if torch.cuda.is_available():
            torch.cuda.set_device(shared.index(own.gpus[0]))


def _choose_interface(host: str, is_one_machine: bool) -> None:
    """Left alone, torch goes by the host's name, and NCCL by the first interface that it likes."""
    if name := _interface_of("127.0.0.1" if is_one_machine else host):
        for variable, value in (_GLOO, name), (_NCCL, f"={name}"):  # NCCL would match a prefix.
            if is_one_machine or variable not in os.environ:
                os.environ[variable] = value
    elif _GLOO in os.environ:
        os.environ.setdefault(_NCCL, f"={os.environ[_GLOO]}")
    else:
        raise InputError(
            f"no interface has the node's address {host}; on that node, name the one that "
            f"replicas should use in {_GLOO}"
        )


def _interface_of(host: str) -> str | None:
    wanted = "127.0.0.1" if ip_address(host).is_loopback else host
    listed = psutil.net_if_addrs().items()
    return next((name for name, own in listed if any(a.address == wanted for a in own)), None)
