"""Ending Ray's processes with ours. Ray's own agents would linger for a minute."""

import os
import subprocess
import sys
from contextlib import suppress
from typing import NoReturn, Self

# Its input ends when we do, however that happens. Ray's agents and workers may leave their
# parent's process group, but never its session.
_SCRIPT = """
folder=$1 words=$2 sessions=" "
while read -r line; do
    case $line in quiet) words= ;; *) sessions="$sessions$line " ;; esac
done
[ -z "$words" ] || (echo "$words" >&2)
exec 2>/dev/null
for session in $sessions; do kill -9 "-$session"; done
for file in /proc/[0-9]*/stat; do
    read -r line <"$file" || continue
    set -- ${line##*) }
    case $sessions in *" $4 "*) kill -9 "${line%% *}" ;; esac
done
rm -rf -- "$folder"
"""


class Watchdog:
    """When we leave or die, the watched sessions and `folder` go. If we die, it says `last_words`.

    Ray ends a program whose node has gone from within its C++ code, with no Python run after it.
    """

    def __init__(self, folder: str, last_words: str = "") -> None:
        self._last_words = last_words
        self._shell = subprocess.Popen(
            ["/bin/sh", "-c", _SCRIPT, "league-watchdog", folder, last_words],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            env={"PATH": "/usr/bin:/bin"},
            start_new_session=True,
        )
        self.sessions: list[int] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._shell.communicate(b"quiet\n")

    def watch(self, session: int) -> None:
        self.sessions.append(session)
        self._tell(str(session))

    def give_up(self) -> NoReturn:
        """From any thread, while others may be stuck in a call to Ray."""
        print(self._last_words, file=sys.stderr, flush=True)
        self._tell("quiet")
        os._exit(2)

    def _tell(self, line: str) -> None:
        assert self._shell.stdin
        with suppress(BrokenPipeError):
            self._shell.stdin.write(f"{line}\n".encode())
