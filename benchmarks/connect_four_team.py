"""A Connect Four league on Pons' three hard sets, beside its baselines.

    python benchmarks/connect_four_team.py LEAGUE [--other LEAGUE]

`--other` is a league from another seed. The puzzles that its member 0 fails are the hard ones.
"""

import argparse

import common
import numpy as np

from league.api.loading import open_league
from league.evaluation.intervals import estimate_lead
from league.evaluation.puzzles.marking import Solver, mark
from league.evaluation.puzzles.puzzle import ReadOptions
from league.evaluation.puzzles.reading import read_puzzles
from league.evaluation.puzzles.scoring import BASELINES, Lineup
from league.recipes.registry import agent_for
from league.team.kinds import SELECTORS
from league.team.run_off import RUN_OFF

SETS = ("L2_R2", "L1_R2", "L1_R3")


def ratio(first: np.ndarray, second: np.ndarray) -> str:
    """Of two means over the same puzzles, with a paired bootstrap's 95% interval."""
    draws = np.random.default_rng(0).integers(len(first), size=(2000, len(first)))
    ratios = first[draws].mean(axis=1) / np.maximum(second[draws].mean(axis=1), 1e-9)
    low, high = np.percentile(ratios, [2.5, 97.5])
    return f"{first.mean() / second.mean():.2f} ({low:.2f} to {high:.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("league")
    parser.add_argument("--other")
    parser.add_argument("--simulations", type=int, default=600)
    given = parser.parse_args()
    team, budget = open_league(given.league), given.simulations
    paths = [common.public_data(f"connect-four/Test_{name}.per_move.txt") for name in SETS]
    puzzles = [puzzle for p in paths for puzzle in read_puzzles(team.game, p, ReadOptions())]
    lineup = Lineup.of(team.members, budget, RUN_OFF, 0)
    solvers = {rule: Solver(budget, rule) for rule in SELECTORS.builtin}
    solvers |= {name: getattr(lineup, name) for name in BASELINES}
    solvers |= {f"member {solver.member}": solver for solver in lineup.members}
    solvers["one noisy copy"] = Solver(budget // team.members, "visit", homogeneous_seed=0, size=1)
    sheet = mark(agent_for(team), puzzles, solvers.values())
    errs = {name: ~sheet.solved(solver) for name, solver in solvers.items()}
    for name, solver in solvers.items():
        spent = sheet.marks[solver].spent.reshape(len(SETS), -1).mean(axis=1).round()
        lead = np.round(100 * np.array(estimate_lead(errs[name], errs[RUN_OFF])), 2)
        error = common.percent(errs[name].mean(), len(puzzles))
        print(f"{name:16} errs on {error}; run-off's lead {lead}; spent by set {spent}")
    nobody = ~np.any([sheet.solved(member) for member in lineup.members], axis=0)
    print(f"any member: {common.percent(nobody.mean(), len(puzzles))}")
    print(f"chance: {1 - sheet.chance.mean():.1%}")
    for name in BASELINES:
        print(f"run-off's errors over those of {name}: {ratio(errs[RUN_OFF], errs[name])}")
    print(f"any member's over those of homogeneous: {ratio(nobody, errs['homogeneous'])}")
    if given.other:
        other = mark(agent_for(open_league(given.other)), puzzles, [lineup.single])
        is_hard = ~other.solved(lineup.single)
        single = ~errs["single"][is_hard]
        print(f"{is_hard.sum()} hard puzzles, of which single solves {single.sum()}")
        print(f"run-off over single: {ratio(~errs[RUN_OFF][is_hard], single)}")
        print(f"any member over single: {ratio(~nobody[is_hard], single)}")


if __name__ == "__main__":
    main()
