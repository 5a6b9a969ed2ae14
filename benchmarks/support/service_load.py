"""What the service's benchmarks share: a server process, questions, and a very light client."""

import asyncio
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle

import numpy as np
import psutil

from league_envs import TERMINAL, Game

HEALTH = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"


@contextmanager
def serving(league: str, **place) -> Iterator[tuple[psutil.Process, int]]:
    """`league serve` with its defaults, once it is ready, and its port."""
    command = [sys.executable, "-m", "league", "serve", league, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **place) as process:
        try:
            line = process.stderr.readline()
            if not (port := re.search(r":(\d+)$", line)):
                sys.exit(line + process.stderr.read())
            process.stderr.readline()
            yield psutil.Process(process.pid), int(port[1])
        finally:
            process.terminate()
            print(process.stderr.read(), end="", file=sys.stderr)


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def random_histories(game: Game, count: int) -> list[list[str]]:
    """Unfinished games of 4 to 12 random plies."""
    rng, histories = np.random.default_rng(0), []
    while len(histories) < count:
        state, moves = game.initial()[0], []
        for _ in range(rng.integers(4, 13)):
            if legal := list(game.legal_moves(state).items()):
                name, branch = legal[rng.integers(len(legal))]
                state, moves = game.after(state, branch), [*moves, name]
        if game.player(state[None])[0] != TERMINAL:
            histories.append(moves)
    return histories


def advice_request(moves: list[str], simulations: int, rule: str | None = None) -> bytes:
    body = json.dumps({"moves": moves, "simulations": simulations, "rule": rule})
    head = f"POST /v1/advice HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}"
    return f"{head}\r\nContent-Type: application/json\r\n\r\n{body}".encode()


class Client:
    """A pool of kept-alive connections. A full HTTP client would cost more than the server."""

    def __init__(self, port: int) -> None:
        self._port, self._idle = port, []

    async def send(self, request: bytes) -> int:
        """The reply's status, once all of it has arrived."""
        while self._idle and self._idle[-1][0].at_eof():
            self._idle.pop()[1].close()
        reader, writer = (
            self._idle.pop()
            if self._idle
            else await asyncio.open_connection("127.0.0.1", self._port)
        )
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
        self._idle.append((reader, writer))
        return int(head[9:12])

    async def repeat(self, requests: list[bytes], count: int, clients: int) -> list[float]:
        """Each client asks again as soon as it is answered. Returns each request's seconds."""
        pending, seconds = zip(range(count), cycle(requests)), []

        async def keep_asking() -> None:
            for _, request in pending:
                began = time.perf_counter()
                status = await self.send(request)
                assert status == 200, status
                seconds.append(time.perf_counter() - began)

        await asyncio.gather(*(keep_asking() for _ in range(clients)))
        return seconds
