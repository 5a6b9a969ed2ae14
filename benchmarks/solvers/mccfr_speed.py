"""MCCFR on Leduc beside OpenSpiel's C++ solvers: speed, and exploitability at equal iterations."""

import time

import numpy as np
import pyspiel

from league.recipes.small_games.solver_hooks import hooks_for
from league.solvers.cfr.mccfr import MCCFR
from league.solvers.sequence_form.build import build_form
from league_envs import make_game

ITERATIONS, SEEDS = 50_000, 5
LEDUC, THEIR_LEDUC = make_game("leduc"), pyspiel.load_game("leduc_poker")
FORM = build_form(LEDUC)
PEERS = {
    "mccfr-external": pyspiel.ExternalSamplingMCCFRSolver,
    "mccfr-outcome": pyspiel.OutcomeSamplingMCCFRSolver,
}


def ours(method, seed):
    solver, start = MCCFR(hooks_for(LEDUC).simulator(), method, seed, FORM), time.process_time()
    solver.run(ITERATIONS)
    return ITERATIONS / (time.process_time() - start), FORM.exploitability(solver.profile())


def theirs(method, seed):
    solver, start = PEERS[method](THEIR_LEDUC, seed=seed), time.process_time()
    for _ in range(ITERATIONS):
        solver.run_iteration()
    rate = ITERATIONS / (time.process_time() - start)
    return rate, pyspiel.exploitability(THEIR_LEDUC, solver.average_policy())


for method in PEERS:
    ours(method, 0)  # compiles
    runs = np.array([[run(method, seed) for run in (ours, theirs)] for seed in range(SEEDS)])
    for who, (rates, gaps) in zip(["league", "OpenSpiel"], runs.transpose(1, 2, 0), strict=True):
        error = gaps.std(ddof=1) / np.sqrt(SEEDS)
        print(
            f"{method}, {who}: {np.median(rates):,.0f} iterations a second; exploitability "
            f"{gaps.mean():.3f} ± {error:.3f} (standard error) after {ITERATIONS:,}"
        )
    ratios = runs[:, 0, 0] / runs[:, 1, 0]
    print(f"{method}: {np.median(ratios):.0f}× ({ratios.min():.0f} to {ratios.max():.0f})")
