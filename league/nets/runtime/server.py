"""One device serving the workers of its machine, whose leaves it joins into large batches.

The next batch is queued while the last one runs, so that a GPU need not wait for this loop.
"""

import json
import os
import selectors
import socket
import time
from collections import Counter, deque
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import torch
from safetensors.numpy import load

from league.nets.runtime import channel
from league.nets.runtime.backend import Columns, ModuleFactory
from league.nets.runtime.torch_backend import Ticket, TorchBackend

_IDLE_SECONDS = 0.1
_NAP_SECONDS = 5e-5
_FULL_SHARE = 0.8  # Of a batch. With less waiting, it is not queued behind one that runs.
_REMEMBERED_VERSIONS = 1000


@dataclass(eq=False)
class _Client:
    link: socket.socket
    layout: channel.Layout = field(default_factory=list)
    inputs: Columns = field(default_factory=dict)
    outputs: Columns = field(default_factory=dict)
    rows: int = 0  # of its request


class InferenceServer:
    def __init__(
        self, name: str, module: ModuleFactory, device: torch.device, batch: int, snapshots: int
    ) -> None:
        """`batch` is the most rows at once. `snapshots` frozen networks are kept ready."""
        self._new_backend = lambda: TorchBackend(module(), device)
        self._batch, self._snapshots = batch, snapshots
        self._live = self._new_backend()
        self._versions: deque[int] = deque(maxlen=_REMEMBERED_VERSIONS)
        self._frozen: dict[int, TorchBackend] = {}  # by fingerprint, the least recently used first
        self._waiting: list[tuple[_Client, TorchBackend]] = []
        self._running: deque[tuple[list[_Client], TorchBackend, Ticket]] = deque()
        self.served: Counter[str] = Counter()  # rows and batches
        self._listener, self._selector = channel.new_socket(), selectors.DefaultSelector()
        self._listener.bind(f"\0{name}")
        self._listener.listen(socket.SOMAXCONN)
        self._selector.register(self._listener, selectors.EVENT_READ)

    def turn(self) -> None:
        """A little work. Call it for ever."""
        for key, _ in self._selector.select(0 if self._running or self._waiting else _IDLE_SECONDS):
            self._accept() if key.data is None else self._hear(key.data)
        is_full = sum(client.rows for client, _ in self._waiting) >= _FULL_SHARE * self._batch
        if self._waiting and len(self._running) < 1 + is_full:
            self._launch()
        elif len(self._running) > 1 or self._is_first_done():
            self._answer()
        elif self._running:
            time.sleep(_NAP_SECONDS)

    def close(self) -> None:
        for key in list(self._selector.get_map().values()):
            (self._listener if key.data is None else key.data.link).close()
        self._selector.close()

    def _is_first_done(self) -> bool:
        return bool(self._running) and self._running[0][1].is_ready(self._running[0][2])

    def _accept(self) -> None:
        link, _ = self._listener.accept()
        if channel.is_own_user(link):
            self._selector.register(link, selectors.EVENT_READ, _Client(link))
        else:
            link.close()

    def _hear(self, client: _Client) -> None:
        """A client says first what its inputs look like. After that it makes requests."""
        message, files = b"", list[int]()
        with suppress(ConnectionError):
            message, files, _, _ = socket.recv_fds(client.link, channel.MAX_MESSAGE, 1)
        if not message:
            self._selector.unregister(client.link)
            client.link.close()
        elif not client.layout:
            self._welcome(client, json.loads(message))
        else:
            request = channel.Request.unpack(message)
            for file in files:
                self._load(request, file)
            if backend := self._backend_for(request):
                client.rows = request.rows
                self._waiting.append((client, backend))
            else:
                _tell(client, channel.LACKS_WEIGHTS)

    def _welcome(self, client: _Client, layout: channel.Layout) -> None:
        blank = {name: np.zeros((1, *shape), dtype) for name, dtype, shape in layout}
        outputs = channel.layout_of(self._live.collect(self._live.submit(blank)))
        client.layout, file = layout, os.memfd_create("leaves")
        client.inputs, client.outputs = channel.share(file, self._batch, layout, outputs)
        with suppress(OSError):
            socket.send_fds(client.link, [json.dumps([self._batch, outputs]).encode()], [file])
        os.close(file)

    def _backend_for(self, request: channel.Request) -> TorchBackend | None:
        if request.is_live:
            return self._live if request.weights in self._versions else None
        if request.weights in self._frozen:
            self._frozen[request.weights] = self._frozen.pop(request.weights)
        return self._frozen.get(request.weights)

    def _load(self, request: channel.Request, file: int) -> None:
        with os.fdopen(file, "rb") as opened:
            if self._backend_for(request):  # Another worker was quicker.
                return
            opened.seek(0)
            weights = load(opened.read())
        if request.is_live:
            self._live.load(weights)
            self._versions.appendleft(request.weights)
            return
        wanted = [backend for _, backend in self._waiting]
        spare = [key for key, backend in self._frozen.items() if backend not in wanted]
        is_reused = spare and len(self._frozen) >= self._snapshots
        backend = self._frozen.pop(spare[0]) if is_reused else self._new_backend()
        backend.load(weights)
        self._frozen[request.weights] = backend

    def _launch(self) -> None:
        """The oldest request, and all that fit with it."""
        (first, backend), rows = self._waiting[0], 0
        clients, others = [], []
        for client, wanted in self._waiting:
            is_alike = wanted is backend and client.layout == first.layout
            if is_alike and rows + client.rows <= self._batch:
                clients.append(client)
                rows += client.rows
            else:
                others.append((client, wanted))
        self._waiting = others
        parts = [{name: c[: each.rows] for name, c in each.inputs.items()} for each in clients]
        self._running.append((clients, backend, backend.submit(*parts)))
        self.served.update(rows=rows, batches=1)

    def _answer(self) -> None:
        clients, backend, ticket = self._running.popleft()
        outputs, start = backend.collect(ticket), 0
        for client in clients:
            for name, column in outputs.items():
                client.outputs[name][: client.rows] = column[start : start + client.rows]
            start += client.rows
            _tell(client, channel.DONE)


def _tell(client: _Client, answer: bytes) -> None:
    with suppress(OSError):  # It has gone, which the next turn finds out.
        client.link.send(answer)
