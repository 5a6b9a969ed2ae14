"""From a finite search's averages to play. Self-play learns from the averages as they are.

They converge for a range as a whole, and far more slowly for its worst hand, or for the range
behind a move that is hardly ever made. A player holds one hand, and may meet any move.
"""

import numpy as np

from league.search.gtcfr.beliefs import Solution
from league.search.gtcfr.regrets import TINY
from league_base.arrays import Array, Doubles, States
from league_envs.core.game import PAD
from league_envs.core.hidden_game import HiddenGame

BLUNDER = 0.099  # A loss of this share of the pot or the stake, whichever is less.
# Rare moves stay as they are: the values promised to the opponent after one rest on its range.
MOST_BLUNDERS = 0.015
RARE = 0.01  # The range behind an opposing move that is made less often is mostly noise.
DOUBT = 0.25  # Up to this share of it is taken from the range before the move.


def without_blunders(game: HiddenGame, states: States, policy: Doubles, values: Doubles) -> Doubles:
    """[B, H, A] `policy`, with few blunders, and no fold of a hand that expects to lose nothing."""
    scale = np.minimum(game.pot(states), game.at_stake(states))[:, None, None]
    best = np.where(policy > 0, values, -np.inf).max(axis=2, keepdims=True)
    blunders = policy * (best - values > BLUNDER * scale)
    sound = policy - blunders
    if (fold := game.fold_action) is not None:
        is_needless = best > np.maximum(values, values / 4)  # A tilt can make 0 a small loss.
        for shares in sound, blunders:
            shares[..., fold] *= ~is_needless[..., fold]
    blunders *= MOST_BLUNDERS / blunders.sum(axis=2, keepdims=True).clip(min=MOST_BLUNDERS)
    left = 1 - blunders.sum(axis=2, keepdims=True)
    return blunders + left * sound / sound.sum(axis=2, keepdims=True).clip(min=TINY)


def for_play(game: HiddenGame, states: States, seats: Array, solution: Solution) -> Solution:
    """What each search's own seat plays, and the mover's range after each branch.

    A secret mover keeps its averages. Its values follow its own belief, and heeding them was
    measured to make it more exploitable.
    """
    movers = game.player(states)
    if game.secret_actions or not len(rows := np.flatnonzero(movers >= 0)):
        return solution
    policy, children, own = solution.policy.copy(), solution.children, movers == seats
    policy[own] = without_blunders(game, states[own], policy[own], solution.action_values[own])
    legal = game.legal(states[rows])
    is_move = legal != PAD
    row, actions = rows[np.nonzero(is_move)[0]], game.action_numbers(states[rows], legal)[is_move]
    after = solution.child_index[row, legal[is_move]], movers[row]
    before, beliefs = solution.beliefs[row, movers[row]], children.beliefs.copy()
    played = before * (policy[row, :, actions] + TINY)
    chance, expected = played.sum(axis=1, keepdims=True), beliefs[after]
    if not children.modelled.size:  # A modelled opponent makes every move now and then.
        expected += DOUBT * RARE / (RARE + chance) * (before - expected)
    beliefs[after] = np.where(own[row, None], played / chance, expected)
    return solution._replace(policy=policy, children=children._replace(beliefs=beliefs))
