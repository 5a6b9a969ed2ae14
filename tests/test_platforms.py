"""With the calls that Windows lacks taken away. tests/cluster/test_private_ray.py trains so."""

import subprocess
import sys

from support.processes import WITHOUT_LINUX

SCRIPT = """
__name__ = "league.probe"
import os, sys, tempfile
assert not hasattr(os, "sysconf") and sys.platform == "win32"
from league.cluster import connection
from league.nets.runtime import channel
from league_base.memory import host_memory
tempfile.tempdir = "C:/Users/someone/AppData/Local/Temp"
print(host_memory(), connection.usable_cpus(), connection._temp_parent(), channel.is_supported())
"""


def test_the_machine_is_measured_and_the_actor_is_known_to_be_absent():
    done = subprocess.run([*WITHOUT_LINUX, sys.executable, "-c", SCRIPT], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    memory, cpus, folder, has_actor = done.stdout.decode().split()
    assert (int(memory) > 1e9, int(cpus) >= 1, folder[:2], has_actor) == (True, True, "C:", "False")
