"""AIVAT's values in poker: what a hand is worth if nobody bets again."""

from abc import abstractmethod
from math import ceil, comb, log2

import numpy as np

from league.evaluation.aivat import Values
from league_base.arrays import Doubles, State
from league_envs.core.game import CHANCE, PAD, TERMINAL, Game
from league_envs.games import limit_poker
from league_envs.games.holdem import betting
from league_envs.games.holdem.betting import BOARD, DEALT
from league_envs.games.holdem.cards import CARD_BITS, DECK
from league_envs.games.holdem.endings import summed_showdowns
from league_envs.games.holdem.evaluator import Ranking, rank_hands
from league_envs.games.holdem.game import Holdem

_RUNOUTS_PER_BIG_BLIND, _LEAST_RUNOUTS, _MOST_RUNOUTS = 4, 48, 384


def check_down(game: Game, rng: np.random.Generator) -> Values | None:
    """For one hand, or None if the game is not poker. `rng` must have had no part in the play."""
    if isinstance(game, Holdem):
        return HoldemCheckDown(game, rng)
    return LimitCheckDown(game) if isinstance(game, limit_poker.LimitPoker) else None


class CheckDown(Values):
    """A hand that faces a bet takes the better of folding and calling."""

    def cfv(self, state: State, reach: Doubles, seat: int) -> Doubles:
        mover = self.game.player(state[None])[0]
        if mover == TERMINAL:
            return self.game.terminal_values(state[None], reach[None])[0, seat]
        called = self._showdowns(state, reach)[seat]
        if mover != seat or (fold := self._fold(state)) is None:
            return called
        return np.maximum(called, self.cfv(self.game.after(state, fold), reach, seat))

    @abstractmethod
    def _fold(self, state: State) -> int | None:
        """The branch, if the mover may fold."""

    @abstractmethod
    def _showdowns(self, state: State, reach: Doubles) -> Doubles:
        """[2, H] cfvs if the last bet is called, over all the cards to come."""


class LimitCheckDown(CheckDown):
    def _fold(self, state: State) -> int | None:
        return limit_poker.FOLD if limit_poker.FOLD in self.game.legal(state[None]) else None

    def _showdowns(self, state: State, reach: Doubles) -> Doubles:
        game, states, chances = self.game, state[None], np.ones(1)
        while (mover := game.player(states)[0]) != TERMINAL:
            branches = np.full(len(states), limit_poker.CALL, np.int32)
            if mover == CHANCE:
                rows, slots = np.nonzero((legal := game.legal(states)) != PAD)
                chances = chances[rows] * game.chance(states)[rows, slots]
                states, branches = states[rows], legal[rows, slots]
            states = game.step(states, branches)
        values = game.terminal_values(states, reach[None].repeat(len(states), axis=0))
        return np.einsum("b,bsh->sh", chances, values)


class HoldemCheckDown(CheckDown):
    """Before the turn the run-outs are sampled: afresh for each hand, so that errors cancel."""

    game: Holdem

    def __init__(self, game: Holdem, rng: np.random.Generator) -> None:
        super().__init__(game)
        self._rng = rng
        self._rankings: dict[tuple[int, int], Ranking] = {}

    def total_after_deal(self, state: State, reach: Doubles) -> float:
        """A showdown's value already is the mean over the cards to come."""
        return self.total(state, reach)

    def _fold(self, state: State) -> int | None:
        return betting.FOLD if betting.may_fold(state[None], 0) else None

    def _showdowns(self, state: State, reach: Doubles) -> Doubles:
        stake, dealt = float(self.game.at_stake(state[None])[0]), int(state[DEALT])
        wanted = _RUNOUTS_PER_BIG_BLIND * stake / self.game.big_blind if dealt < 4 else 0
        wanted = min(max(wanted, _LEAST_RUNOUTS), _MOST_RUNOUTS)
        key = int(state[BOARD]), _LEAST_RUNOUTS << int(log2(wanted / _LEAST_RUNOUTS))
        if key not in self._rankings:
            self._rankings[key] = self._runouts(*key)
        ranking = self._rankings[key]
        unblocked = comb(DECK - dealt - 4, 5 - dealt) / comb(DECK - dealt, 5 - dealt)
        return summed_showdowns(ranking, reach) * (stake / (len(ranking.hands) * unblocked))

    def _runouts(self, board: int, count: int) -> Ranking:
        """Whole decks are dealt out, so every card is about as common, and the turn is exact."""
        if not (missing := 5 - board.bit_count()):
            return rank_hands(np.array([board]))
        rest = CARD_BITS[CARD_BITS & board == 0]
        each = len(rest) // missing
        decks = self._rng.permuted(np.tile(rest, (ceil(count / each), 1)), axis=1)
        return rank_hands(board + decks[:, : each * missing].reshape(-1, missing).sum(axis=1))
