"""The cluster's nodes. One is admitted to the run once its packages are known to match ours, and
its torch has said whether it can use the GPUs that Ray counts there."""

import logging
import re
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from league.cluster.calls import ActorLostError, fetch
from league.cluster.visibility import SEEING_ALL
from league.nets.runtime.gpus import Gpus, gpus_for_others
from league_base.errors import InputError

_PACKAGE = "selfplay-league"
_LIBRARIES = "numba", "numpy", "pydantic", "torch"  # Arrays, configs and weights cross nodes.
_ANSWER_SECONDS, _TORCH_SECONDS = 20.0, 150.0
_log = logging.getLogger(__name__)

Versions = dict[str, str | None]

_gpus: dict[str, Gpus] = {}  # by node id. Asking takes seconds, so a process does it once.


class Node(NamedTuple):
    name: str
    resources: dict[str, float]  # Without GPUs that are of no use.


class Nodes:
    def __init__(self, are_trusted: bool, wants_gpus: bool) -> None:
        self.admitted: dict[str, Node] = {}  # by id; only those alive
        self.alive: set[str] = set()
        self.barred: dict[str, str] = {}  # why, by id
        self.idle_gpus: set[str] = set()  # The nodes whose torch cannot use theirs.
        self._are_trusted, self._wants_gpus = are_trusted, wants_gpus
        self._asked: dict[str, Any] = {}
        self._matching: set[str] = set()
        self._report = _version_report()
        self._own, self._remote = self._report(), ray.remote(self._report)

    def admit_all(self) -> None:
        """Before training, a mismatch is an error. A silent node is left for later."""
        began = time.monotonic()
        self._refresh()
        while self._asked and not self.barred:
            is_torch_asked = not self._matching.isdisjoint(self._asked)
            if time.monotonic() > began + (_TORCH_SECONDS if is_torch_asked else _ANSWER_SECONDS):
                break
            ray.wait(list(self._asked.values()), timeout=1)
            self._refresh()
        if self.barred:
            reason = next(iter(self.barred.values()))
            raise InputError(f"{reason}; install the same versions on every node")

    def refresh(self) -> None:
        """During training, a node that does not match is left out."""
        known = set(self.barred)
        self._refresh()
        for node_id in self.barred.keys() - known:
            _log.warning("Left out of this run: %s.", self.barred[node_id])

    def gpus(self) -> Gpus:
        """Of all admitted nodes, with the name and the memory of the smallest."""
        found = {node.name: _gpus[key] for key, node in self.admitted.items() if key in _gpus}
        if usable := [_gpus[key] for key in self.admitted if key in _gpus and _gpus[key].cards]:
            least = min(usable, key=lambda gpus: gpus.memory)
            return least._replace(cards=sum(gpus.cards for gpus in usable))
        faults = (f"on node {name} {gpus.fault}" for name, gpus in found.items())
        return Gpus(fault=next(faults, "the cluster has no GPU"))

    def avoiding_barred(self, *others: str) -> dict[str, Any]:
        """As options for an actor."""
        avoided = ",".join([*self.barred, *others])
        return {"label_selector": {"ray.io/node-id": f"!in({avoided})"}} if avoided else {}

    def _refresh(self) -> None:
        alive = {
            node["NodeID"]: Node(node["NodeName"] or node["NodeManagerAddress"], node["Resources"])
            for node in ray.nodes()
            if node["Alive"] and node["NodeID"] not in self.barred
        }
        self.alive = set(alive)
        self._asked = {key: call for key, call in self._asked.items() if key in alive}
        self.admitted = {
            key: self._as_usable(key, node)
            for key, node in alive.items()
            if self._are_trusted or (self._matches(key, node.name) and self._knows_gpus(key, node))
        }

    def _matches(self, node_id: str, name: str) -> bool:
        if node_id not in self._matching and (theirs := self._answer(node_id, self._remote)):
            if found := differences(self._own, theirs):
                self.barred[node_id] = f"node {name} has {found}"
            else:
                self._matching.add(node_id)
        return node_id in self._matching

    def _knows_gpus(self, node_id: str, node: Node) -> bool:
        if not (self._wants_gpus and "GPU" in node.resources) or node_id in _gpus:
            return True
        question = ray.remote(max_calls=1)(_ask_torch)
        if gpus := self._answer(node_id, question, runtime_env=SEEING_ALL):
            _gpus[node_id] = gpus
            if gpus.fault:
                _log.warning("The GPUs of node %s stay idle: %s.", node.name, gpus.fault)
        return gpus is not None

    def _as_usable(self, node_id: str, node: Node) -> Node:
        if node_id not in _gpus or _gpus[node_id].cards:
            return node
        self.idle_gpus.add(node_id)
        return Node(node.name, {name: n for name, n in node.resources.items() if name != "GPU"})

    def _answer(self, node_id: str, question: Any, **options: Any) -> Any:
        """None until the node has answered."""
        if node_id not in self._asked:
            there = NodeAffinitySchedulingStrategy(node_id, soft=False)
            options |= {"num_cpus": 0, "max_retries": 0, "scheduling_strategy": there}
            self._asked[node_id] = question.options(**options).remote()
        if not ray.wait([self._asked[node_id]], timeout=0)[0]:
            return None
        try:
            return fetch(self._asked.pop(node_id))
        except ActorLostError:
            return None


def _ask_torch() -> Gpus:
    return gpus_for_others()


def differences(own: Versions, theirs: Versions) -> str:
    """Our package must be the same release, and a library the same minor one, in any build."""

    def series(name: str, version: str | None) -> list[str]:
        parts = re.split(r"[.+]", version or "")
        return parts if name == _PACKAGE else parts[:2]

    return ", and ".join(
        (f"{name} {theirs[name]}" if theirs[name] else f"no {name}")
        + f" where this machine has {own[name] or 'none'}"
        for name in own
        if series(name, own[name]) != series(name, theirs[name])
    )


def _version_report() -> Callable[[], Versions]:
    """A nested function travels by value, so it also runs where this package is missing."""

    def report() -> Versions:
        from contextlib import suppress
        from importlib import import_module, metadata

        found: Versions = dict.fromkeys((_PACKAGE, *_LIBRARIES))
        with suppress(ImportError, AttributeError):
            found[_PACKAGE] = import_module("league").__version__
        for name in _LIBRARIES:
            with suppress(ImportError):
                found[name] = metadata.version(name)
        return found

    return report
