"""Lines to and from a dealer."""

import socket
import time

from league_envs import InputError

MAX_LINE_BYTES = 1 << 16  # The competition's own dealer sends at most 4,096.
_CONNECT_SECONDS = 30


class Connection:
    """`timeout` bounds the wait for each message, however its bytes and any comments trickle in."""

    def __init__(self, host: str, port: int, timeout: float) -> None:
        self._timeout, self._buffer = timeout, b""
        self.lines_read = 0
        try:
            self._socket = socket.create_connection((host, port), min(timeout, _CONNECT_SECONDS))
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(
                f"cannot reach a dealer at {host} port {port}: {reason}. Start the dealer first, "
                "and give the port that it prints for this seat"
            ) from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def send(self, message: str) -> None:
        self._socket.settimeout(self._timeout)
        try:
            self._socket.sendall(f"{message}\r\n".encode("ascii"))
        except TimeoutError:
            raise InputError(f"the dealer has read nothing for {self._timeout:g} s") from None
        except OSError:
            pass  # It has hung up. `receive` says so, after any lines that are still on their way.

    def receive(self) -> str | None:
        """The next line that is not blank or a comment; None once the dealer has hung up."""
        deadline = time.monotonic() + self._timeout
        while (line := self._read_line(deadline)) is not None:
            self.lines_read += 1
            if (text := line.decode("latin-1").strip()) and text[0] not in "#;":
                return text
        return None

    def close(self) -> None:
        self._socket.close()

    def _read_line(self, deadline: float) -> bytes | None:
        while b"\n" not in self._buffer:
            if len(self._buffer) >= MAX_LINE_BYTES:
                raise InputError(
                    f"the dealer's line {self.lines_read + 1} passes the limit of "
                    f"{MAX_LINE_BYTES:,} bytes; check that the port is an ACPC dealer's"
                )
            if not (more := self._read_bytes(deadline)):
                if self._buffer.strip():
                    raise InputError(f"the dealer hung up within its line {self.lines_read + 1}")
                return None
            self._buffer += more
        line, _, self._buffer = self._buffer.partition(b"\n")
        return line

    def _read_bytes(self, deadline: float) -> bytes:
        try:
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            self._socket.settimeout(left)
            return self._socket.recv(MAX_LINE_BYTES - len(self._buffer))
        except TimeoutError:
            raise InputError(
                f"the dealer has sent no state for {self._timeout:g} s. Check that the other "
                "player is seated and that position 0 posts the big blind, or raise --timeout"
            ) from None
        except OSError:
            return b""
