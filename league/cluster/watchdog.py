"""Ending a private Ray whose trainer was killed. Ray's own agents would linger for a minute."""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

# Its input ends when we do, however that happens.
_SCRIPT = """
while read -r group; do groups="$groups -$group"; done
[ -z "$groups" ] || kill -9 $groups
rm -rf -- "$1"
"""


@contextmanager
def watchdog(folder: str) -> Iterator[Callable[[int], None]]:
    """Yields `watch(process group)`. When we leave or die, those groups and `folder` go."""
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        ["/bin/sh", "-c", _SCRIPT, "league-watchdog", folder],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=quiet,
        stderr=quiet,
        env={"PATH": "/usr/bin:/bin"},
        start_new_session=True,
    ) as shell:

        def watch(group: int) -> None:
            assert shell.stdin
            with suppress(BrokenPipeError):
                shell.stdin.write(b"%d\n" % group)

        yield watch
