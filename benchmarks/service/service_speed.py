"""The service beside Python: one client's time per request, and 32 clients' throughput.

    python -m benchmarks.service.service_speed [LEAGUE] [--simulations N] [--rounds R]

Both sides take turns on the same positions, and are timed by the clock and by CPU time.
"""

import argparse
import asyncio
import time
from collections import defaultdict

import numpy as np

import league
from benchmarks.support.service_load import (
    HEALTH,
    Client,
    advice_request,
    cpu_seconds,
    random_histories,
    serving,
)
from league.api.loading import open_league
from league.recipes.registry import agent_for

ONE, MANY, EMPTY = 128, 512, 1000  # Requests in a round.
TURN = 16  # One side's requests in a row: few, so that both meet the same machine.


def timed(work, *arguments, **options):
    began = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - began


async def measure(spec, simulations, rounds, server, port):
    """Each round's mean seconds by the clock and of CPU; and every single call's seconds."""
    loaded, team = league.load(spec), agent_for(open_league(spec))
    histories = random_histories(team.game, MANY)
    states = np.stack([team.game.replay(None, moves) for moves in histories])
    requests = [advice_request(moves, simulations) for moves in histories]
    client, means, calls = Client(port), defaultdict(list), defaultdict(list)
    for _ in range(1 + rounds):
        python, http, own, served = [], [], 0.0, cpu_seconds(server)
        for at in range(0, ONE, TURN):
            own -= time.process_time()
            python += [
                timed(loaded.advise, m, simulations=simulations) for m in histories[at:][:TURN]
            ]
            own += time.process_time()
            http += await client.repeat(requests[at:], TURN, 1)
        means["Python, one call"].append([sum(python) / ONE, own / ONE])
        means["HTTP, 1 client"].append([sum(http) / ONE, (cpu_seconds(server) - served) / ONE])
        calls["Python"].append(python)
        calls["HTTP"].append(http)
        own, seconds = time.process_time(), timed(team.choose, states, simulations)
        means["offline batches"].append([seconds / MANY, (time.process_time() - own) / MANY])
        for name, load in (
            ("HTTP, 32 clients", (requests, MANY, 32)),
            ("empty route", ([HEALTH], EMPTY, 1)),
        ):
            began, served = time.perf_counter(), cpu_seconds(server)
            await client.repeat(*load)
            totals = time.perf_counter() - began, cpu_seconds(server) - served
            means[name].append([total / load[1] for total in totals])
    # The first round only warms up.
    return [{name: np.array(rows[1:]) for name, rows in found.items()} for found in (means, calls)]


def spread(values):
    low, middle, high = np.percentile(values, [0, 50, 100])
    return f"{middle:.2f} ({low:.2f} to {high:.2f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("league", nargs="?", default="builtin:connect-four")
    parser.add_argument("--simulations", type=int, default=600)
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    with serving(options.league) as server:
        work = measure(options.league, options.simulations, options.rounds, *server)
        means, calls = asyncio.run(work)
    one, many = means["HTTP, 1 client"], means["HTTP, 32 clients"]
    python = means["Python, one call"]
    rows = {f"{name}, ms each": 1000 * seconds for name, seconds in means.items()}
    rows["32 clients' rate / 1 client's"] = one / many
    rows["32 clients' rate / offline"] = means["offline batches"] / many
    rows["1 client's time / Python's"] = one / python
    rows["time added / an empty route's"] = (one - python) / means["empty route"]
    print(f"{'median (range) of rounds':34}{'by the clock':26}by CPU time")
    for name, values in rows.items():
        print(f"{name:34}{spread(values[:, 0]):26}{spread(values[:, 1])}")
    best = {name: 1000 * seconds.min(axis=0).mean() for name, seconds in calls.items()}
    print(
        f"By the clock, each position at its quickest: HTTP {best['HTTP']:.2f} ms, "
        f"Python {best['Python']:.2f} ms, ratio {best['HTTP'] / best['Python']:.2f}"
    )


if __name__ == "__main__":
    main()
