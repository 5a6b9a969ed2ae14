"""How much memory this process may have."""

import os
from contextlib import suppress
from pathlib import Path

_CONTAINER_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"
_WHERE_UNKNOWN = 16 * 10**9


def host_memory() -> int:
    """In bytes: the least of the machine's, its container's, and what `ulimit -v` allows."""
    limits = []
    with suppress(ImportError, ValueError, OSError):
        import resource

        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
        limits.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    for file in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(file).read_text()))
    return min((limit for limit in limits if limit > 0), default=_WHERE_UNKNOWN)
