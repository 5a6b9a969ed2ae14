"""On PYTHONPATH, it takes from the project's own code all that Windows lacks, in Ray's processes
too. Libraries keep it, since on Windows they take other paths."""

import builtins
import sys
from importlib import import_module

MODULES = {"fcntl", "grp", "pwd", "resource", "termios", "uvloop"}
NAMES = {
    "os": """fchown fdatasync fork geteuid getgid getloadavg getpgid getuid killpg memfd_create
        mkfifo nice pread sched_getaffinity setsid statvfs sysconf uname waitid O_NOFOLLOW""",
    "signal": "SIGALRM SIGCHLD SIGHUP SIGKILL SIGPIPE SIGQUIT SIGUSR1 alarm setitimer",
    "socket": "AF_UNIX MSG_WAITALL SO_PEERCRED recv_fds send_fds",
    "sys": "",
}
PLACES = "/proc", "/sys", "/bin", "/dev/shm"
BETWEEN = {"pathlib", "subprocess", "contextlib"}  # They act for whoever called them.


def is_ours(frame):
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in BETWEEN:
        frame = frame.f_back
    return bool(frame) and frame.f_globals.get("__name__", "").startswith("league")


class OnWindows:
    """What our code gets in place of a module."""

    def __init__(self, module):
        vars(self)["_module"] = module

    def __getattr__(self, name):
        if name in NAMES[self._module.__name__].split():
            raise AttributeError(f"Windows has no {name}")
        return "win32" if (self._module, name) == (sys, "platform") else getattr(self._module, name)

    def __setattr__(self, name, value):
        setattr(self._module, name, value)

    def __reduce__(self):
        return import_module, (self._module.__name__,)


def importing(name, globals=None, locals=None, fromlist=(), level=0, plain=builtins.__import__):
    """C code imports in its caller's name, with an empty list."""
    is_own = ((globals or {}).get("__name__") or "").startswith("league") and fromlist != []
    if is_own and name in MODULES:
        raise ModuleNotFoundError(f"Windows has no {name}", name=name)
    module = plain(name, globals, locals, fromlist, level)
    return OnWindows(module) if is_own and name in NAMES else module


def audit(event, arguments):
    is_there = event in ("open", "subprocess.Popen") and str(arguments[0]).startswith(PLACES)
    if is_there and is_ours(sys._getframe().f_back):
        raise FileNotFoundError(f"Windows has no {arguments[0]}")


builtins.__import__ = importing
sys.addaudithook(audit)
