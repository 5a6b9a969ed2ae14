"""CFR+ iterations a second, beside OpenSpiel's C++ solver and LiteEFG (pip install LiteEFG)."""

import contextlib
import io
import statistics
import time

import pyspiel

from league.solvers.cfr.solver import CFR
from league.solvers.sequence_form.unroll import unroll
from league_envs import make_game

GAMES = {"leduc": "leduc_poker", "liars-dice": "liars_dice"}
ROUNDS = 5


def ours(spec):
    return CFR(unroll(make_game(spec)).form, "cfr+").run


def openspiel(name):
    solver = pyspiel.CFRPlusSolver(pyspiel.load_game(name))
    return lambda count: [solver.evaluate_and_update_policy() for _ in range(count)]


def liteefg(name):
    import LiteEFG
    from LiteEFG.baselines import CFRplus

    with contextlib.redirect_stdout(io.StringIO()):
        graph = CFRplus.graph()
        env = LiteEFG.OpenSpielEnv(pyspiel.load_game(name), traverse_type="Enumerate")
    env.set_graph(graph)

    def run(count):
        for _ in range(count):
            graph.update_graph(env)
            env.update_strategy(graph.current_strategy())

    return run


def rate(run, seconds=0.5):
    count, done, start = 1, 0, time.process_time()
    while (spent := time.process_time() - start) < seconds:
        run(count)
        done, count = done + count, max(1, done // 2)
    return done / spent


for spec, name in GAMES.items():
    runs = {"league": ours(spec), "OpenSpiel": openspiel(name), "LiteEFG": liteefg(name)}
    for run in runs.values():
        run(1)
    rounds = [{who: rate(run) for who, run in runs.items()} for _ in range(ROUNDS)]
    ratios = sorted(r["league"] / max(r["OpenSpiel"], r["LiteEFG"]) for r in rounds)
    rates = ", ".join(f"{who} {statistics.median(r[who] for r in rounds):,.1f}" for who in runs)
    print(
        f"{spec}: {rates} a second; {statistics.median(ratios):.0f}× the faster peer "
        f"({ratios[0]:.0f} to {ratios[-1]:.0f} over {ROUNDS} rounds)"
    )
