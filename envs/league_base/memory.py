"""How much memory this process may have."""

from contextlib import suppress
from pathlib import Path

import psutil

_CONTAINER_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


def host_memory() -> int:
    """In bytes: the least of the machine's, its container's, and what `ulimit -v` allows."""
    limits = [psutil.virtual_memory().total]
    with suppress(ImportError):  # Windows has no such limit.
        import resource

        limits.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    for file in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(file).read_text()))
    return min(limit for limit in limits if limit > 0)
