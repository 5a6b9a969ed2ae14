"""The cluster's nodes. One is admitted to the run once its packages are known to match ours."""

import logging
import re
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from league.cluster.calls import ActorLostError, fetch
from league_base.errors import InputError

_PACKAGE = "selfplay-league"
_LIBRARIES = "numba", "numpy", "pydantic", "torch"  # Arrays, configs and weights cross nodes.
_ANSWER_SECONDS = 20.0
_log = logging.getLogger(__name__)

Versions = dict[str, str | None]


class Node(NamedTuple):
    name: str
    resources: dict[str, float]


class Nodes:
    def __init__(self, are_trusted: bool) -> None:
        self.admitted: dict[str, Node] = {}  # by id; only those alive
        self.alive: set[str] = set()
        self.barred: dict[str, str] = {}  # why, by id
        self._are_trusted = are_trusted
        self._asked: dict[str, Any] = {}
        self._report = _version_report()
        self._own, self._remote = self._report(), ray.remote(self._report)

    def admit_all(self) -> None:
        """Before training, a mismatch is an error. A silent node is left for later."""
        deadline = time.monotonic() + _ANSWER_SECONDS
        self._refresh()
        while self._asked and not self.barred and time.monotonic() < deadline:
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
            key: node
            for key, node in alive.items()
            if self._are_trusted or key in self.admitted or self._matches(key, node.name)
        }

    def _matches(self, node_id: str, name: str) -> bool:
        if node_id not in self._asked:
            there = NodeAffinitySchedulingStrategy(node_id, soft=False)
            options = {"num_cpus": 0, "max_retries": 0, "scheduling_strategy": there}
            self._asked[node_id] = self._remote.options(**options).remote()
        if not ray.wait([self._asked[node_id]], timeout=0)[0]:
            return False
        try:
            found = differences(self._own, fetch(self._asked.pop(node_id)))
        except ActorLostError:
            return False
        if found:
            self.barred[node_id] = f"node {name} has {found}"
        return not found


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
