"""AIVAT (Burch et al. 2018): a poker hand's payoff, with most of its luck taken out.

A hand is scored by the mean payoff of all the deals that the known strategies would have played in
the same way. To that is added, for each card and each move of a known strategy, the value that was
expected less the value that came. Those terms have a mean of 0 whatever the values are, so poor
values cost precision and never cause bias.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from league.agents.resolving.sampled_action import Strategy
from league_base.arrays import Doubles, State
from league_envs.core.game import CHANCE, PAD
from league_envs.core.hidden_game import HiddenGame

_ROUNDING = 1e-13  # Card removal subtracts, so a share of the reach this small is none.


class Step(NamedTuple):
    """A card or a move.

    `replies` are the next player's strategies after some of the moves, which sharpen their values.
    They must be the same whichever move was drawn.
    """

    branch: int
    strategy: Strategy | None = None  # None for a card, and for a player who keeps it secret
    replies: Mapping[int, Strategy] = {}


class Values(ABC):
    """Any guess at the payoff to come, in a game whose actions are public."""

    def __init__(self, game: HiddenGame) -> None:
        self.game = game

    @abstractmethod
    def cfv(self, state: State, reach: Doubles, seat: int) -> Doubles:
        """[H] the seat's payoff, summed over the opposing reach that each hand can meet."""

    def total(self, state: State, reach: Doubles) -> float:
        """Seat 0's payoff, summed over the deals by their reach."""
        seat = max(_player(self.game, state), 0)
        met = self.game.compatible(state[None], reach[None])[0, seat]
        # A hand that meets nothing is never seen, so a value for it would never be taken off again.
        held = reach[seat] * (met > _ROUNDING * met.max())
        return (1 - 2 * seat) * float(held @ self.cfv(state, reach, seat))

    def total_after_deal(self, state: State, reach: Doubles) -> float:
        """The expectation of `total` once all the cards that are due have come."""
        game = self.game
        if _player(game, state) != CHANCE:
            return self.total(state, reach)
        expected = 0.0
        for card, chance in zip(*game.legal(state[None]), *game.chance(state[None]), strict=True):
            if card != PAD:
                after = game.after(state, card)
                left = reach * game.possible(after[None])[0]
                expected += float(chance) * self.total_after_deal(after, left)
        return expected


def aivat(values: Values, steps: Iterable[Step], deal: Sequence[int]) -> float:
    """Seat 0's payoff in a finished hand. `deal` holds each seat's private state."""
    game = values.game
    state, reach, correction = game.initial()[0], game.prior().copy(), 0.0
    expected = None  # before the cards that are being dealt
    for step in steps:
        mover, after = _player(game, state), game.after(state, step.branch)
        if mover == CHANCE:
            if expected is None:
                expected = values.total_after_deal(state, reach) / _mass(game, state, reach)
            reach = reach * game.possible(after[None])[0]
            if _player(game, after) != CHANCE:
                correction += expected - values.total(after, reach) / _mass(game, after, reach)
                expected = None
        elif step.strategy is not None:
            totals = _totals(values, state, reach, step.strategy, step.replies)
            correction += sum(totals.values()) / _mass(game, state, reach)
            reach = _scaled(reach, mover, step.strategy[step.branch])
            correction -= totals[step.branch] / _mass(game, after, reach)
        elif np.count_nonzero(reach[mover]) > 1:
            # Nobody knows how it would have played other hands, so it is dealt its own here.
            correction -= _luck_of_holding(values, state, reach, deal[mover])
            reach = _scaled(reach, mover, np.arange(game.num_private) == deal[mover])
        state = after
    won = float(reach[0] @ game.terminal_values(state[None], reach[None])[0, 0])
    return won / _mass(game, state, reach) + correction


def _luck_of_holding(values: Values, state: State, reach: Doubles, held: int) -> float:
    """What seat 0 gains by the mover's holding this hand, rather than any of its range."""
    mover = _player(values.game, state)
    met = values.game.compatible(state[None], reach[None])[0, mover]
    cfv = values.cfv(state, reach, mover) * (met > _ROUNDING * met.max())
    luck = cfv[held] / met[held] - reach[mover] @ cfv / (reach[mover] @ met)
    return (1 - 2 * mover) * float(luck)


def _totals(
    values: Values,
    state: State,
    reach: Doubles,
    strategy: Strategy,
    replies: Mapping[int, Strategy],
) -> dict[int, float]:
    """`total` after each move."""
    mover, totals = _player(values.game, state), {}
    for branch, share in strategy.items():
        child = values.game.after(state, branch), _scaled(reach, mover, share)
        if len(strategy) == 1 or not child[1][mover].any():  # No value could make a difference.
            totals[branch] = 0.0
        elif branch in replies:
            answered = _player(values.game, child[0])
            totals[branch] = sum(
                values.total(values.game.after(child[0], reply), _scaled(child[1], answered, odds))
                for reply, odds in replies[branch].items()
            )
        else:
            totals[branch] = values.total(*child)
    return totals


def _player(game: HiddenGame, state: State) -> int:
    return int(game.player(state[None])[0])


def _scaled(reach: Doubles, seat: int, share: Doubles) -> Doubles:
    scaled = reach.copy()
    scaled[seat] *= share
    return scaled


def _mass(game: HiddenGame, state: State, reach: Doubles) -> float:
    """The reach of all the deals together."""
    return float(reach[0] @ game.compatible(state[None], reach[None])[0, 0])
