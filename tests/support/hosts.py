"""Separate machines for tests: each has its own network, processes, name and scratch disk.

They share one switch, which leads nowhere else. All that runs on them ends with the test process.
"""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE

import psutil

from support.processes import isolated, wait_until

NAMES = "head", "one", "two", "three", "laptop"
_HOLD = "echo up; cat; :"  # Until our end of the pipe closes.
_BOOT = """set -e
hostname "$1"
mount --bind "$2/hosts" /etc/hosts
[ ! -e /etc/resolv.conf ] || mount --bind /dev/null /etc/resolv.conf
[ "$1" = head ] || mount -t tmpfs none "$2/disk"
mkdir -p "$2/disk/home"
ip link set lo up
"""


def _hold(*command):
    process = subprocess.Popen(
        list(map(str, command)), stdin=PIPE, stdout=PIPE, stderr=PIPE, text=True
    )
    assert process.stdout.readline() == "up\n", process.stderr.read()
    return process


def clean_environment():
    """Without whatever could lead a client to the developer's own servers."""
    ours = "RAY_", "AWS_", "MLFLOW_", "XDG_CACHE"
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(ours) and not name.lower().endswith("_proxy")
    }


class Network:
    """`disk` is the same path on every host, but only the head's can be seen from outside."""

    def __init__(self):
        self._switch = _hold(*isolated("sh", "-c", _HOLD))
        self.folder = Path(tempfile.mkdtemp(prefix="net", dir="/tmp"))  # Socket paths are short.
        self.disk = self.folder / "disk"
        self.disk.mkdir()
        lines = [f"{address_of(name)} {name}\n" for name in NAMES]
        (self.folder / "hosts").write_text("127.0.0.1 localhost\n" + "".join(lines))
        self.enter = ["nsenter", "-t", self._switch.pid, "-U", "-n", "--preserve-credentials"]
        self.environment = clean_environment() | {
            "HOME": str(self.disk / "home"),
            "TMPDIR": str(self.disk),
            "RAY_AUTH_TOKEN": secrets.token_hex(16),
            "RAY_worker_niceness": "0",  # Else they starve beside other tests.
        }
        self._hosts = []
        self.ip("link add name switch type bridge")
        self.ip("link set switch up")

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for host in self._hosts:
            host.power_off()
        self._switch.communicate()
        shutil.rmtree(self.folder, ignore_errors=True)

    def ip(self, words):
        subprocess.run([*map(str, self.enter), "ip", *words.split()], check=True)

    def boot(self, name):
        self._hosts.append(Host(self, name, f"port{len(self._hosts)}"))
        return self._hosts[-1]


def address_of(name):
    return f"10.77.0.{1 + NAMES.index(name)}"


class Host:
    def __init__(self, network, name, port):
        self.network, self.name, self._port = network, name, port
        self.address, self._jobs = address_of(name), []
        apart = ["unshare", "-nmupf", "--mount-proc", "--kill-child"]
        script = ["bash", "-c", _BOOT + _HOLD, "bash", name, network.folder]
        self._holder = _hold(*network.enter, *apart, *script)
        (self._init,) = psutil.Process(self._holder.pid).children()
        network.ip(f"link add name {port} type veth peer name eth0 netns {self._init.pid}")
        network.ip(f"link set {port} master switch up")
        cable = f"ip addr add {self.address}/24 dev eth0 && ip link set eth0 up"
        assert self.start("sh", "-c", cable).wait() == 0

    def start(self, *command, **environment):
        enter = ["nsenter", "-t", self._init.pid, "-U", "-n", "-m", "-u", "-p"]
        place = ["--preserve-credentials", "env", "-C", self.network.disk]
        self._jobs.append(
            Job([*enter, *place, *command], self.network.environment | environment, self.network)
        )
        return self._jobs[-1]

    def processes(self):
        found = []
        for job in self._jobs:
            found += job.processes()
        return found

    def find(self, title):
        found = []
        for process in self.processes():
            with suppress(psutil.Error):
                found += [process] if title in " ".join(process.cmdline()) else []
        return found

    def freeze(self):
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                process.suspend()

    def set_cable(self, is_plugged):
        self.network.ip(f"link set {self._port} {'up' if is_plugged else 'down'}")

    def power_off(self):
        with suppress(psutil.NoSuchProcess):
            self._init.kill()
        for job in self._jobs:
            job.process.send_signal(signal.SIGCONT)  # nsenter stops when its child does.
            job.process.wait()
        if self._holder.returncode is None:
            self._holder.communicate()


class Job:
    """A command on a host."""

    def __init__(self, command, environment, network):
        self._out, self._err = (network.folder / secrets.token_hex(6) for _ in range(2))
        with self._out.open("w") as out, self._err.open("w") as err:
            self.process = subprocess.Popen(
                list(map(str, command)),
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )

    @property
    def out(self):
        return self._out.read_text()

    @property
    def err(self):
        return self._err.read_text()

    def poll(self):
        return self.process.poll()

    def communicate(self):
        return self.out, self.err

    def processes(self):
        with suppress(psutil.NoSuchProcess):
            if self.poll() is None:
                return psutil.Process(self.process.pid).children(recursive=True)
        return []

    def send_signal(self, number):
        psutil.Process(self.process.pid).children()[0].send_signal(number)

    def wait(self, seconds=400):
        return self.process.wait(seconds)

    def until(self, condition, seconds=300):
        with suppress(AssertionError):
            return wait_until(condition, self, seconds)
        raise AssertionError(f"exit code {self.poll()}\n{self.out[-1500:]}\n{self.err[-1500:]}")

    def until_it_says(self, words):
        self.until(lambda: words in self.out + self.err)
        return self
