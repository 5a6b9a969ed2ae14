"""Hold'em's showdown values against the dense product, and the time and memory to solve spots."""

import resource
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

import league
from league_envs import make_game
from league_envs.games.holdem.cards import HAND_BITS, HANDS, bits_of, parse_cards
from league_envs.games.holdem.evaluator import strengths

RIVER = "AsKd7h4c2s"
ROUNDS = 7
WIDE = {"bets": "0.5,1,allin", "raises": "0.5,1,allin"}
NARROW = {
    "oop": "22-JJ,A2s-AQs,K5s+,Q8s+,J8s+,T8s-64s,T9s-43s,A8o-AQo,KTo+,QTo+",
    "ip": "22+,A2s+,K9s+,Q9s+,J9s+,T9s-54s,ATo+,KQo",
}
SPOTS = [
    ("river, full ranges", RIVER, {}),
    ("river, full ranges, more raises and all-in", RIVER, WIDE),
    ("turn, full ranges", "AsKd7h4c", {}),
    ("turn, full ranges, two suits alike", "Th9h5s2s", {}),
    ("turn, narrow ranges", "AsKd7h4c", NARROW),
    ("turn, full ranges, more raises and all-in", "AsKd7h4c", WIDE),
]


def seconds_each(work):
    start, count = time.process_time(), 0
    while (spent := time.process_time() - start) < 0.1:
        for _ in range(5):
            work()
        count += 5
    return spent / count


def dense_showdown():
    board = bits_of(parse_cards(RIVER))
    rank, is_live = strengths(HAND_BITS | board), HAND_BITS & board == 0
    can_meet = (HAND_BITS[:, None] & HAND_BITS == 0) & is_live & is_live[:, None]
    return 100.0 * np.sign(rank[:, None] - rank) * can_meet


def compare_showdowns(batch, matrix):
    """Both players' values at `batch` endings. The dense side takes its faster form."""
    game = make_game("holdem")
    states = game.history(moves=f"cc/{RIVER[:6]}/cc/{RIVER[6:8]}/cc/{RIVER[8:]}/cc")[0][-1:]
    states, reach = states.repeat(batch, 0), np.random.default_rng(0).random((batch, 2, HANDS))
    rows = reach[:, ::-1].reshape(-1, HANDS).astype(matrix.dtype)
    found = game.terminal_values(states, reach).reshape(-1, HANDS)
    np.testing.assert_allclose(found, rows @ matrix.T, atol=0.1)
    forms = [lambda: rows @ matrix.T, lambda: [matrix @ row for row in rows]]
    dense = min(forms, key=seconds_each)
    times = [
        (seconds_each(lambda: game.terminal_values(states, reach)), seconds_each(dense))
        for _ in range(ROUNDS)
    ]
    ratios = [slow / fast for fast, slow in times]
    fast, slow = np.median(times, axis=0) * 1e6 / batch
    print(
        f"showdowns, {batch} a call: {fast:.1f} µs each; dense {matrix.dtype} {slow:.0f} µs; "
        f"{statistics.median(ratios):.1f}× ({min(ratios):.1f} to {max(ratios):.1f})"
    )


def solve(name, board, options):
    league.solve_spot("AsKd7h4c", "AA", "KK", iterations=1)  # compiles
    start = time.process_time()
    solution = league.solve_spot(board, **options, target="0.5%")
    spent, facts = time.process_time() - start, solution.summary()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(
        f"{name}: {facts['exploitability_share']:.2%} of the pot in {solution.iterations} "
        f"iterations and {spent:.3g} CPU seconds; quoted {facts['gigabytes']:.2g} GB, "
        f"process's peak {peak:.2f} GB",
        flush=True,
    )


if __name__ == "__main__":
    for spot in SPOTS:  # A process each, for its own peak of memory.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            pool.submit(solve, *spot).result()
    for batch in (1, 32):
        for precision in (np.float64, np.float32):
            compare_showdowns(batch, dense_showdown().astype(precision))
