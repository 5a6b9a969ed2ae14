"""Time and memory for each non-zero of the payoff matrix, as Liar's Dice grows."""

import time
import tracemalloc

from league.solvers.cfr.solver import CFR
from league.solvers.sequence_form.build import build_form
from league.solvers.sequence_form.size import require_room
from league_envs import make_game

GAMES = ["liars-dice", "liars-dice:faces=7", "liars-dice:faces=8", "liars-dice:dice=2,faces=4"]


def peak_bytes(game):
    """Of building, solving and measuring: all that Python, NumPy and Numba allocate."""
    tracemalloc.start()
    solver = CFR(build_form(game), "cfr+")
    solver.run(1)
    solver.form.exploitability(solver.profile())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def seconds(game):
    """To build the game, and for an iteration of CFR+."""
    start = time.process_time()
    solver = CFR(build_form(game), "cfr+")
    built, count = time.process_time(), max(50, 10**8 // solver.form.payoff.nnz)
    solver.run(count)
    return solver.form.payoff.nnz, built - start, (time.process_time() - built) / count


peak_bytes(make_game(GAMES[0]))  # compiles
for game in map(make_game, GAMES):
    (entries, build, iteration), peak = seconds(game), peak_bytes(game)
    print(
        f"{game.spec}: {entries:,} non-zeros; for each, {build / entries * 1e9:.0f} ns to build, "
        f"{iteration / entries * 1e9:.1f} ns an iteration, {peak / entries:.0f} bytes at the peak "
        f"({peak / 1e6:.0f} MB; estimated beforehand {require_room(game) / 1e6:.0f} MB)"
    )
