"""Five flawed Leduc players, as behaviour in the sequence form.

They were written before the counter-strategies, and nothing is tuned on them. A league's kinds of
opponent are its own network's policy with moves shifted; none of these is built from a network.
"""

import numpy as np

from league.recipes.small_games.solver_hooks import hooks_for
from league.solvers.cfr.solver import CFR
from league_envs.games.limit_poker import BOARD, CALL, FOLD, NODE, RAISE


def flawed_players(unrolled):
    return {
        "station": by_rule(unrolled, station),
        "rock": by_rule(unrolled, rock),
        "optimist": optimist(unrolled.form),
        "hasty": solved(unrolled.form, "cfr", 10),
        "coarse": coarse(unrolled),
    }


def station(rank, board, is_facing_bet):
    """Bets a king or a pair, and pays to see nearly everything else."""
    if rank == board or (rank == 2 and not is_facing_bet):
        return {RAISE: 0.8, CALL: 0.2}
    return {CALL: 0.5, FOLD: 0.5} if rank == 0 and board >= 0 else {CALL: 1}


def rock(rank, board, is_facing_bet):
    """Never bluffs, and calls on the last round with nothing less than a king."""
    if rank == board or (rank == 2 and board < 0):
        return {RAISE: 0.9, CALL: 0.1}
    if rank == 0 or (rank == 1 and board >= 0):
        return {FOLD: 1}
    return {CALL: 0.7, FOLD: 0.3}


def by_rule(unrolled, rule):
    """A move that the rule wants and the game forbids becomes a check or a call."""
    game, profile = unrolled.game, []
    for ends in unrolled.sequences:
        shares = [1.0]
        for state, card, action in zip(
            unrolled.states[ends.node], ends.private, ends.action, strict=True
        ):
            legal = game.legal(state[None])[0]
            stakes = game.stakes[state[NODE]]
            wanted = rule(card // 2, state[BOARD] // 2, stakes[0] != stakes[1])
            shares.append(
                sum(p for a, p in wanted.items() if (a if a in legal else CALL) == action)
            )
        profile.append(np.array(shares))
    return profile


def optimist(form):
    """Believes that its opponent plays at random, and plays the best response nine times in ten."""
    uniform = form.uniform()
    return [0.9 * form.best_response(seat, uniform)[1] + 0.1 * uniform[seat] for seat in range(2)]


def coarse(unrolled):
    """The equilibrium of a game in which it cannot tell a jack from a queen."""
    abstraction = hooks_for(unrolled.game).abstract(unrolled.form, "JQ.K")
    return abstraction.lift(solved(abstraction.form, "dcfr", 1000))


def solved(form, variant, iterations):
    solver = CFR(form, variant)
    solver.run(iterations)
    return solver.profile()
