"""`league --help` and `advise` beside a bare `import numpy`, with warm caches."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

LEAGUE = Path(sys.executable).with_name("league")
COMMANDS = {
    "import numpy": [sys.executable, "-c", "import numpy"],
    "league --help": [LEAGUE, "--help"],
    "league advise": [LEAGUE, "advise", "builtin:connect-four", "--moves", "4453"],
}


def seconds(command: list) -> float:
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - began


rounds = [[seconds(command) for command in COMMANDS.values()] for _ in range(10)][1:]
for name, times in zip(COMMANDS, zip(*rounds, strict=True), strict=True):
    ratio = median(own / row[0] for own, row in zip(times, rounds, strict=True))
    print(f"{name}: {median(times):.3f} s ({min(times):.3f} to {max(times):.3f}), {ratio:.2f}×")
watched = os.environ | {"NUMBA_DEBUG_CACHE": "1"}
log = subprocess.check_output(COMMANDS["league advise"], env=watched, text=True)
print(f"advise loaded {log.count('data loaded')} kernels and compiled {log.count('data saved')}")
