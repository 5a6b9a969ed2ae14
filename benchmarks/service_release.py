"""Throughput with 32 clients, beside an earlier release's.

    python benchmarks/service_release.py RELEASE_FOLDER [--league builtin:connect-four]

Each server has its own shipped league and its default rule. They take turns on the same positions,
and are timed by the CPU time of their processes, so other work on the machine matters little.
"""

import argparse
import asyncio
import os
import time
from pathlib import Path

import common  # noqa: F401
import numpy as np
from service_load import Client, advice_request, cpu_seconds, random_histories, serving

from league.api.loading import open_league

CLIENTS, REQUESTS = 32, 256


async def measure(servers, requests, rounds):
    """[rounds, servers, 2] seconds for each request: of CPU, and by the clock."""
    clients, times = [Client(port) for _, port in servers], []
    for _ in range(1 + rounds):
        for (process, _), client in zip(servers, clients, strict=True):
            before = cpu_seconds(process), time.perf_counter()
            await client.repeat(requests, REQUESTS, CLIENTS)
            times.append(np.subtract((cpu_seconds(process), time.perf_counter()), before))
    return np.reshape(times, (-1, len(servers), 2))[1:] / REQUESTS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path, help="A checkout, with its presets in .presets/.")
    parser.add_argument("--league", default="builtin:connect-four")
    parser.add_argument("--simulations", type=int, default=600)
    parser.add_argument("--rule", help="For both, in place of their defaults.")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    histories = random_histories(open_league(options.league).game, REQUESTS)
    requests = [advice_request(moves, options.simulations, options.rule) for moves in histories]
    paths = os.pathsep.join(str(options.release.resolve() / p) for p in (".", "envs", ".presets"))
    there = {"cwd": options.release, "env": os.environ | {"PYTHONPATH": paths}}
    with serving(options.league, **there) as old, serving(options.league) as new:
        times = asyncio.run(measure([old, new], requests, options.rounds))
    for clock, name in enumerate(["CPU time", "the clock"]):
        before, now = 1000 * times[:, :, clock].T
        low, middle, high = np.percentile(before / now, [0, 50, 100])
        print(
            f"By {name}: {np.median(before):.2f} ms a request then, {np.median(now):.2f} ms now; "
            f"{middle:.2f} times the throughput ({low:.2f} to {high:.2f})"
        )


if __name__ == "__main__":
    main()
