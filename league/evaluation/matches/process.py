"""An outside engine's process, spoken to in lines and never waited on for ever."""

import os
import shlex
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from queue import Empty, Full, Queue
from typing import IO

from league_envs import InputError

_MAX_LINE = 1 << 16
_DEBIAN_GAMES = "/usr/games"  # Where Debian puts engines; it is often not on PATH.


class EngineError(Exception):
    """The engine crashed, hung or broke its protocol."""


def split_command(command: str) -> list[str]:
    """The program and its arguments. No shell sees them."""
    try:
        words = (
            [command] if os.path.isfile(command) else shlex.split(command, posix=os.name != "nt")
        )
    except ValueError as error:
        raise InputError(f"cannot read the command '{command}': {str(error).lower()}") from None
    if not words:
        raise InputError("an engine needs a command, as in uci:stockfish or 'gtp:gnugo --mode gtp'")
    name = os.path.expanduser(words[0])
    program = shutil.which(name) or shutil.which(name, path=_DEBIAN_GAMES)
    if program is None:
        raise InputError(f"cannot find a program '{words[0]}'; install it, or give its full path")
    return [program, *words[1:]]


class EngineProcess:
    def __init__(self, arguments: list[str]) -> None:
        pipe = subprocess.PIPE
        try:
            # Its own session lets `close` end the children of a wrapper script too.
            self._process = subprocess.Popen(
                arguments, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except OSError as error:
            raise EngineError(f"it cannot be run ({error.strerror})") from None
        self._incoming: Queue[str | None] = Queue(maxsize=1024)
        self._outgoing: Queue[str | None] = Queue()
        self._closed = threading.Event()
        self._last_complaint = ""
        self._complaints = threading.Thread(target=self._read_complaints, daemon=True)
        self._complaints.start()
        for task in (self._read, self._write):
            threading.Thread(target=task, daemon=True).start()

    def send(self, line: str) -> None:
        """Returns at once, even if the engine has stopped reading."""
        self._outgoing.put(line)

    def lines(self, seconds: float) -> Iterator[str]:
        """The engine's output. The caller must have had enough of it within `seconds`."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            try:
                line = self._incoming.get(timeout=left)
            except Empty:
                break
            if line is None:
                self._complaints.join(0.5)
                last_words = (
                    f" after saying: {self._last_complaint}" if self._last_complaint else ""
                )
                raise EngineError(f"it exited{last_words}")
            yield line
        raise EngineError(f"it gave no answer in {seconds:g} s")

    def close(self, patience: float) -> None:
        """Ask the engine to quit, and end it if it has not within `patience` seconds."""
        self._closed.set()
        self.send("quit")
        self._outgoing.put(None)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(patience)
        with suppress(ProcessLookupError, PermissionError):
            if hasattr(os, "killpg"):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()
        self._process.wait()

    def _read(self) -> None:
        for line in _decoded_lines(self._process.stdout):
            self._deliver(line)
        self._deliver(None)

    def _deliver(self, line: str | None) -> None:
        while not self._closed.is_set():
            with suppress(Full):
                self._incoming.put(line, timeout=0.1)
                return

    def _read_complaints(self) -> None:
        for line in filter(None, _decoded_lines(self._process.stderr)):
            self._last_complaint = line[:200]

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:
            for line in iter(self._outgoing.get, None):
                pipe.write(f"{line}\n".encode())
                pipe.flush()


def _decoded_lines(pipe: IO[bytes] | None) -> Iterator[str]:
    assert pipe
    with pipe:
        for line in iter(lambda: pipe.readline(_MAX_LINE), b""):
            yield line.decode(errors="replace").strip()
