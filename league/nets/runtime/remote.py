"""A worker's side of an inference server. It needs no torch."""

import json
import os
import socket
import time
import zlib
from dataclasses import dataclass

import numpy as np
from safetensors.numpy import save

from league.nets.runtime import channel
from league.nets.runtime.backend import Columns
from league.nets.weights import Weights
from league_base.errors import InputError

_WAITING_SECONDS = 900.0  # for a server that is starting, or is being replaced
_RETRY_SECONDS = 0.1


class RemoteServer:
    """Give it to `evaluating_on`. The server runs the newest `live` weights of any worker, so that
    all their leaves share a batch. Any other weights, such as a snapshot's, are run as they are.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self.live: Weights | None = None

    def backend(self) -> "RemoteBackend":
        return RemoteBackend(self)


@dataclass(eq=False)
class _Ticket:
    inputs: Columns
    outputs: Columns | None = None


class RemoteBackend:
    """For one thread. If the server dies, the batch goes to its successor, with the weights."""

    def __init__(self, server: RemoteServer) -> None:
        self._server = server
        self._link: socket.socket | None = None
        self._layout: channel.Layout = []
        self._pending: _Ticket | None = None

    def __del__(self) -> None:
        self._hang_up()

    def load(self, weights: Weights) -> None:
        self._finish()
        self._weights, self._is_live = weights, weights is self._server.live
        self._fingerprint = 0
        for name in sorted(weights):
            self._fingerprint = zlib.crc32(
                np.ascontiguousarray(weights[name]).data, self._fingerprint
            )

    def submit(self, inputs: Columns) -> _Ticket:
        self._finish()
        self._pending = ticket = _Ticket(inputs)
        try:
            self._send(inputs, 0)
        except ConnectionError:
            self._hang_up()
        return ticket

    def collect(self, ticket: _Ticket) -> Columns:
        if ticket is self._pending:
            self._finish()
        assert ticket.outputs is not None
        return ticket.outputs

    def _finish(self) -> None:
        ticket, self._pending = self._pending, None
        deadline = time.monotonic() + _WAITING_SECONDS
        while ticket is not None and ticket.outputs is None:
            try:
                ticket.outputs = self._gather(ticket.inputs)
            except ConnectionError:
                self._hang_up()
                if time.monotonic() > deadline:
                    raise InputError("this node's inference actor does not answer") from None
                time.sleep(_RETRY_SECONDS)

    def _gather(self, inputs: Columns) -> Columns:
        """A batch that is too large for the shared memory goes in pieces."""
        if self._link is None:
            self._send(inputs, 0)
        count = len(next(iter(inputs.values())))
        outputs = {n: np.empty((count, *c.shape[1:]), c.dtype) for n, c in self._outputs.items()}
        for start in range(0, count, self._capacity):
            if start:
                self._send(inputs, start)
            self._await_answer()
            for name, column in outputs.items():
                column[start : start + self._capacity] = self._outputs[name][: self._request.rows]
        return outputs

    def _send(self, inputs: Columns, start: int) -> None:
        link = self._link if self._link and self._layout == channel.layout_of(inputs) else None
        link = link or self._connect(channel.layout_of(inputs))
        rows = min(self._capacity, len(next(iter(inputs.values()))) - start)
        for name, column in inputs.items():
            self._inputs[name][:rows] = column[start : start + rows]
        self._request = channel.Request(rows, self._fingerprint, self._is_live)
        link.send(self._request.pack())

    def _await_answer(self) -> None:
        assert self._link is not None
        while (answer := self._link.recv(1)) == channel.LACKS_WEIGHTS:
            with os.fdopen(os.memfd_create("weights"), "wb") as file:
                file.write(save({n: np.asarray(w, order="C") for n, w in self._weights.items()}))
                file.flush()
                socket.send_fds(self._link, [self._request.pack()], [file.fileno()])
        if answer != channel.DONE:
            raise ConnectionResetError

    def _connect(self, layout: channel.Layout) -> socket.socket:
        self._hang_up()
        self._link = link = channel.new_socket()
        link.connect(f"\0{self._server.name}")
        if not channel.is_own_user(link):
            raise ConnectionRefusedError
        link.send(json.dumps(layout).encode())
        message, files, _, _ = socket.recv_fds(link, channel.MAX_MESSAGE, 1)
        if not files:
            raise ConnectionResetError
        self._layout, (self._capacity, outputs) = layout, json.loads(message)
        self._inputs, self._outputs = channel.share(files[0], self._capacity, layout, outputs)
        os.close(files[0])
        return link

    def _hang_up(self) -> None:
        if self._link is not None:
            self._link.close()
        self._link = None
