"""A Scotland Yard league against itself with less search, on the same deals from both sides.

Mr X seldom wins these games, so counting wins would take thousands. Each game follows his whole
range instead, and is weighed by the chance that he is still free. The luck of which move he shows,
as his own search values it, is then taken off. Neither step changes the mean.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy import stats

from benchmarks.support import common
from league.api.loading import open_league
from league.recipes.registry import agent_for
from league.search.gtcfr.beliefs import Roots
from league.search.gtcfr.following import carried, follow
from league_envs import CHANCE, make_game
from league_envs.core.table import sample_rows
from league_envs.games.scotland_yard.rules import CAUGHT

LONDON_CARDS = "13 26 29 34 50 53 91 94 103 112 117 132 138 141 155 174 197 198"
LEAST_WEIGHT = 0.3  # A lighter game is dropped, or raised to this, by a fair draw.


def add_league_arguments(parser):
    parser.add_argument("league", nargs="?", default="builtin:scotland-yard")
    parser.add_argument("--london", action="store_true", help="move the network to that board")


def league_asked_for(asked):
    """The network reads no station numbers, so it fits any map of the same size."""
    league = open_league(asked.league)
    changes = {}
    if asked.london:
        links = common.public_data("scotland-yard/london.txt").read_text()
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder) / "london.txt").write_text(f"{links}\nstart {LONDON_CARDS}\n")
            changes["game"] = make_game(f"scotland-yard:map={path}").spec
    return replace(league, config=league.config.model_copy(update=changes))


def dealt(game, count, rng):
    roots = Roots.fresh(game, game.initial(count))
    while game.player(roots.states)[0] == CHANCE:
        cards = sample_rows(game.chance(roots.states).astype(float), rng)
        roots = carried(game, roots, game.legal(roots.states)[np.arange(count), cards])
    return roots


def branch_chances(game, roots, policy):
    """[B, branches] under the mover's own range."""
    moves = game.moves(roots.states)
    rows = np.arange(len(policy)).repeat(np.diff(moves.first))
    belief = roots.beliefs[rows, game.player(roots.states)[rows], moves.private] + 1e-30
    chances = np.zeros((len(policy), game.num_actions))
    np.add.at(chances, (rows, moves.branch), belief * policy[rows, moves.private, moves.action])
    return chances


def flee(search, simulations, roots, rng):
    """Mr X's branch if he is free; the chance that he is; his hopes after it, and on average."""
    solution, rows = search.search(roots, simulations), np.arange(len(roots.states))
    chances = branch_chances(search.game, roots, solution.policy)
    chances[:, CAUGHT] *= 1e-40
    free = chances.sum(axis=1)
    chances /= free[:, None]
    branches = sample_rows(chances, rng)
    hopes = (1 - solution.children.evs[solution.child_index, 1, 0]) / 2
    return branches, free, hopes[rows, branches], (chances * hopes).sum(axis=1), solution


def pursue(search, simulations, roots, branches, rng):
    """Fill in the detectives' `branches`, and move their `roots` on."""
    game, seats = search.game, np.ones(len(branches), np.int32)
    is_searched = game.needs_search(roots.states, seats, branches)
    if len(rows := np.flatnonzero(is_searched)):
        solution = search.search(before := roots.take(rows), simulations)
        drawn = sample_rows(branch_chances(game, before, solution.policy), rng)
        branches[rows] = np.where(game.player(before.states) == 1, drawn, branches[rows])
        roots.put(rows, solution.after(np.arange(len(rows)), branches[rows], 1))
    if len(rows := np.flatnonzero(~is_searched)):
        roots.put(rows, follow(search, roots.take(rows), branches[rows], seats[rows]))


def escapes(fugitive, detectives, deals, seed):
    """[deals] estimates of Mr X's chance of winning. Each side is a searcher and its budget."""
    game, rng = fugitive[0].game, np.random.default_rng(seed)
    own, live = dealt(game, deals, rng), np.arange(deals)
    theirs, weights, estimates = own.take(live), np.ones(deals), np.zeros(deals)
    while len(live):
        players, branches = game.player(own.states), np.zeros(len(live), np.int32)
        if len(rows := np.flatnonzero(players == 0)):
            branches[rows], free, hopes, usual, solution = flee(*fugitive, own.take(rows), rng)
            own.put(rows, solution.after(np.arange(len(rows)), branches[rows], 0))
            before = weights[live[rows]] * free
            is_kept = rng.random(len(rows)) * LEAST_WEIGHT < before
            weights[live[rows]] = after = is_kept * np.maximum(before, LEAST_WEIGHT)
            estimates[live[rows]] -= after * hopes - before * usual
        going = np.flatnonzero(weights[live] > 0)
        live, own, theirs = live[going], own.take(going), theirs.take(going)
        players, branches = players[going], branches[going]
        pursue(*detectives, theirs, branches, rng)
        if len(rows := np.flatnonzero(players == 1)):
            own.put(rows, carried(game, own.take(rows), branches[rows]))
        is_over = game.player(own.states) < 0
        lost = game.terminal_values(own.states[is_over], own.beliefs[is_over])[:, 1, 0]
        estimates[live[is_over]] += weights[live[is_over]] * (1 - lost) / 2
        live, own, theirs = live[~is_over], own.take(~is_over), theirs.take(~is_over)
    return estimates


def interval(values):
    return (
        f"{values.mean():.1%} ± {100 * stats.t.ppf(0.975, len(values) - 1) * stats.sem(values):.1f}"
    )


def compare(name, ours, theirs, deals, seed):
    began = time.process_time()
    fleeing, chasing = escapes(ours, theirs, deals, seed), 1 - escapes(theirs, ours, deals, seed)
    print(
        f"{name}: {interval((fleeing + chasing) / 2)}; as Mr X {interval(fleeing)}; "
        f"as the detectives {interval(chasing)}; {time.process_time() - began:.0f} CPU seconds",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_league_arguments(parser)
    parser.add_argument("--simulations", type=int, nargs="+", default=[1, 4, 16])
    parser.add_argument("--deals", type=int, default=128)
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--rival", help="play this league at the first budget")
    asked = parser.parse_args()
    agent = agent_for(league_asked_for(asked))
    if asked.rival:
        rival = agent_for(open_league(asked.rival))
        sides = [(side.search, asked.simulations[0]) for side in (agent, rival)]
        compare(f"Against {asked.rival}", *sides, asked.deals, asked.seed)
    else:
        for less, more in pairwise(asked.simulations):
            sides = (agent.search, more), (agent.search, less)
            compare(f"{more} against {less}", *sides, asked.deals, asked.seed)
