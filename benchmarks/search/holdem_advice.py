"""How exploitable hold'em's river and turn advice is, by the spot solver's best response.

A spot is where a seeded hand of the league against itself comes to that round, with the league's
ranges and sizes. Every decision in it is asked of the league, so a turn includes the searches
after each of its 48 rivers.
"""

import argparse
import time
from dataclasses import replace

import numpy as np

from league.api.loading import open_league
from league.recipes.registry import agent_for
from league.solvers.spot.simd import LANES
from league.solvers.spot.solver import SpotSolver
from league.solvers.spot.spot import Spot, make_spot
from league_base.blas import one_blas_thread
from league_envs.core.game import CHANCE, TERMINAL
from league_envs.games.holdem.betting import BOARD, DEAL, DEALT, SPENT, STACK, TURN
from league_envs.games.holdem.cards import cards_in, format_cards
from league_envs.games.holdem.endings import compatible

STACKS = 20, 50, 100, 200


@one_blas_thread()
def seeded_deal(agent, dealt, rng):
    """The line just before a round's card, and that card. Moves are drawn by the ranges."""
    while True:
        state, deck = agent.game_at(rng.choice(STACKS)).initial()[0], rng.permutation(52).tolist()
        line, _ = agent.line(state, (), 0, agent.default_simulations)
        while line.mover >= 0 or (line.mover == CHANCE and line.state[SPENT] < line.state[STACK]):
            if line.mover >= 0:
                shares = line.ranges[line.mover] @ line.policy
                line = line.after(int(rng.choice(line.branches, p=shares)))
            elif line.state[DEALT] == dealt - 1:
                return line, DEAL + deck.pop()
            else:
                line = line.after(DEAL + deck.pop())


def solver_for(game, line):
    state, sizing = line.state, line.search.rules.sizing
    board, spent = int(state[BOARD]), int(state[SPENT])
    chips = 2 * spent, int(state[STACK]) - spent
    spot = make_spot(game, format_cards(cards_in(board)), ("random", "random"), *chips, 1, 1, 1)
    pairs = float(line.ranges[0] @ compatible(board, line.ranges[1:])[0])
    same_sizes = type("SpotWithTheLeaguesSizes", (Spot,), {"sizing": sizing})
    return SpotSolver(same_sizes(**vars(replace(spot, ranges=line.ranges, pairs=pairs))))


def write_play(street, node, line, seat):
    """Put the seat's play from `node` on into the street's averages. Yields each deal's line."""
    if line.mover < 0:
        if line.mover == CHANCE:
            yield node, line
        return
    if line.mover == seat:
        table, numbers = street.average_at(node), street.numbers[seat]
        shares = np.zeros((len(table) * LANES, len(line.branches)))
        shares[: len(numbers)] = line.policy[numbers]
        table[:] = shares.reshape(len(table), LANES, -1).mT
    children = street.tree.children(node)
    assert list(street.tree.branches[children]) == list(line.branches)
    for child, branch in enumerate(line.branches.tolist(), children.start):
        is_made = line.mover != seat or (line.played[seat] @ line.policy)[child - children.start]
        if is_made and street.tree.states[child, TURN] != TERMINAL:
            yield from write_play(street, child, line.after(branch), seat)


@one_blas_thread()
def exploitability_share(game, before, card):
    lines = [before.after(card, seat) for seat in range(2)]
    solver = solver_for(game, lines[0])
    for seat, line in enumerate(lines):
        for node, ended in write_play(solver.first, 0, line, seat):
            root = solver.first.tree.deals.tolist().index(node)
            for last, river in solver.rivers.items():
                list(write_play(river, root, ended.after(DEAL + last, seat), seat))
    least, most = solver.guarantees()
    return (most - least) / 2 / solver.spot.pot


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("round", choices=["river", "turn"])
    parser.add_argument("league", nargs="?", default="builtin:holdem")
    parser.add_argument("--spots", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    team, shares = agent_for(open_league(asked.league)), []
    for number in range(asked.spots):
        began, rng = time.process_time(), np.random.default_rng([asked.seed, number])
        earlier, dealt = seeded_deal(team, 5 if asked.round == "river" else 4, rng)
        shares.append(exploitability_share(team.game, earlier, dealt))
        print(
            f"spot {number}: {shares[-1]:.2%} of a pot of {2 * earlier.state[SPENT]}, with stacks "
            f"of {earlier.state[STACK]}; "
            f"{time.process_time() - began:.1f} CPU s",
            flush=True,
        )
    print(f"mean {np.mean(shares):.2%} of the pot, and at most {max(shares):.2%}")
