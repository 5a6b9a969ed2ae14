"""Requests at twice the service's capacity, whether or not it answers: statuses, health, memory.

python -m benchmarks.service.service_overload [LEAGUE] [--simulations N] [--minutes M]
"""

import argparse
import asyncio
import time
from collections import Counter
from itertools import cycle

import numpy as np

from benchmarks.support.service_load import (
    HEALTH,
    Client,
    advice_request,
    cpu_seconds,
    random_histories,
    serving,
)
from league.api.loading import open_league

CAPACITY_SECONDS = 10  # Capacity is the rate of answers over this long a past.


async def overload(requests, minutes, server, port):
    client, prober, rng = Client(port), Client(port), np.random.default_rng(0)
    began = time.monotonic()
    await client.repeat(requests, 512, 64)
    capacity = 512 / (time.monotonic() - began)
    statuses, health, pending = Counter(), Counter(), set()
    waits, probes, answered, memory = [], [], [], []
    began, cpu = time.monotonic(), cpu_seconds(server)

    async def send(sender, request, counts, seconds):
        asked = time.monotonic()
        try:
            status = await sender.send(request)
        except (OSError, asyncio.IncompleteReadError):
            status = "broken"
        counts[status] += 1
        if status == 200:
            seconds.append(time.monotonic() - asked)

    async def watch():
        """A saturated service answers at its capacity, which other work on the machine moves."""
        nonlocal capacity
        while True:
            await send(prober, HEALTH, health, probes)
            now = time.monotonic()
            answered.append((now, statuses[200]))
            memory.append((now - began, server.memory_info().rss / 2**20))
            if past := [entry for entry in answered[-99:] if entry[0] < now - CAPACITY_SECONDS]:
                capacity = max(1, (statuses[200] - past[-1][1]) / (now - past[-1][0]))
            await asyncio.sleep(0.5)

    watcher, due = asyncio.create_task(watch()), began
    for request in cycle(requests):
        if (due := due + rng.exponential(1 / (2 * capacity))) > began + 60 * minutes:
            break
        await asyncio.sleep(due - time.monotonic())
        pending.add(task := asyncio.create_task(send(client, request, statuses, waits)))
        task.add_done_callback(pending.discard)
    await asyncio.gather(*pending)
    watcher.cancel()
    seconds, total = time.monotonic() - began, statuses.total()
    print(f"offered {total / seconds:.0f}/s, {total / statuses[200]:.2f} times what was answered")
    print(f"server CPU: {(cpu_seconds(server) - cpu) / seconds:.2f} cores")
    for name, counts, times in ("advice", statuses, waits), ("health", health, probes):
        p50, p99, worst = 1000 * np.percentile(times, [50, 99, 100])
        print(f"{name}: {dict(counts)}; ms p50 {p50:.1f}, p99 {p99:.1f}, worst {worst:.1f}")
    parts = np.array_split(np.array(memory)[:, 1], 10)
    print("peak resident MiB in each tenth:", " ".join(f"{part.max():.0f}" for part in parts))
    print("least:", " ".join(f"{part.min():.0f}" for part in parts))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("league", nargs="?", default="builtin:connect-four")
    parser.add_argument("--simulations", type=int, default=2400)
    parser.add_argument("--minutes", type=float, default=10)
    options = parser.parse_args()
    histories = random_histories(open_league(options.league).game, 2000)
    requests = [advice_request(moves, options.simulations) for moves in histories]
    with serving(options.league) as server:
        asyncio.run(overload(requests, options.minutes, *server))


if __name__ == "__main__":
    main()
