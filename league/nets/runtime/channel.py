"""What an inference server and its clients share: a local socket, and columns in shared memory.

Only a few bytes cross the socket. It has no file and no port, and serves only its own user.
"""

import math
import mmap
import os
import socket
import struct
from typing import NamedTuple

import numpy as np

from league.nets.runtime.backend import Columns

MAX_MESSAGE = 1 << 16
DONE, LACKS_WEIGHTS = b"+", b"?"
_REQUEST = struct.Struct("<IQ?")
_CREDENTIALS = struct.Struct("3i")  # process, user and group

Layout = list[tuple[str, str, list[int]]]  # Each column's name, type, and shape of one row.


class Request(NamedTuple):
    rows: int
    weights: int  # Their fingerprint.
    is_live: bool  # If so, any newer weights will do.

    def pack(self) -> bytes:
        return _REQUEST.pack(*self)

    @staticmethod
    def unpack(message: bytes) -> "Request":
        return Request(*_REQUEST.unpack(message))


def is_supported() -> bool:
    """Only Linux has files in memory, and sockets with no file that know their peer."""
    return hasattr(os, "memfd_create") and hasattr(socket, "SO_PEERCRED")


def new_socket() -> socket.socket:
    return socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)


def is_own_user(link: socket.socket) -> bool:
    peer = link.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
    return _CREDENTIALS.unpack(peer)[1] == os.getuid()


def layout_of(columns: Columns) -> Layout:
    return [(name, column.dtype.str, list(column.shape[1:])) for name, column in columns.items()]


def share(file: int, rows: int, *layouts: Layout) -> list[Columns]:
    """Each layout's columns, one after another in `file`, which grows to hold them."""
    sizes = [
        rows * math.prod(shape) * np.dtype(dtype).itemsize
        for layout in layouts
        for _, dtype, shape in layout
    ]
    starts = np.cumsum([0, *(size + -size % 64 for size in sizes)]).tolist()
    os.ftruncate(file, starts[-1])
    memory, start = mmap.mmap(file, starts[-1]), iter(starts)
    return [
        {name: np.ndarray((rows, *shape), dtype, memory, next(start)) for name, dtype, shape in own}
        for own in layouts
    ]
