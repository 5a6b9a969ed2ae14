"""Hold'em as search sees it: a few bet sizes, one round at a time, and hands in groups."""

from functools import lru_cache

import numpy as np

from league_base.arrays import Doubles, Floats, Ints, State, States
from league_base.jit import kernel
from league_envs.core.game import CHANCE, PAD, TERMINAL
from league_envs.core.searched import SearchedGame
from league_envs.games.holdem import betting
from league_envs.games.holdem.betting import (
    ACTS,
    BOARD,
    DEALT,
    RAISE,
    RAISES,
    SPENT,
    STACK,
    TURN,
)
from league_envs.games.holdem.buckets import Buckets, buckets_of
from league_envs.games.holdem.cards import cards_in
from league_envs.games.holdem.config import HoldemConfig
from league_envs.games.holdem.game import Holdem
from league_envs.games.holdem.sizing import fill_branches

_LEAST_ODD_SHARE = 0.2  # of the pot


class SearchedHoldem(SearchedGame, Holdem):
    """The actions are fold, call, each size and all-in. The network's policy has one to spare."""

    max_simulations = 10_000

    def __init__(self, game: Holdem, config: HoldemConfig) -> None:
        self.config, self.sizing = config, config.sizing
        super().__init__(**game.options)

    @property
    def num_private_actions(self) -> int:
        return self.sizing.actions + 1

    def player(self, states: States) -> Ints:
        return _player(states)

    def legal(self, states: States) -> Ints:
        legal = np.full((len(states), self.num_private_actions), PAD, np.int32)
        for row, state in enumerate(states):
            branches = [branch for branch in self.real_actions(state, 0) if branch != PAD]
            legal[row, : len(branches)] = branches
        return legal

    def action_numbers(self, states: States, legal: Ints) -> Ints:
        branches = np.array([self.real_actions(state, 0) for state in states])
        return (legal[:, :, None] == branches[:, None]).argmax(axis=2).astype(np.int32)

    def real_actions(self, state: State, private: int) -> Ints:
        branches = np.full(self.num_private_actions, PAD, np.int32)
        if state[TURN] >= 0:
            fill_branches(state[None], 0, self.sizing, branches[:-1])
        return branches

    def odd_branches(self, states: States, draws: Doubles) -> Ints:
        """[B] bets from a fifth of the pot to all-in, mostly small; or PAD. `draws` are uniform."""
        branches = np.full(len(states), PAD, np.int32)
        for row, draw in enumerate(draws):
            least, most = betting.raise_limits(states, row)
            if least <= most:
                faced = states[row, SPENT : SPENT + 2].max()
                smallest = _LEAST_ODD_SHARE * 2 * faced
                bet = smallest * (1.2 * (most - faced) / smallest) ** draw**2
                branches[row] = RAISE + np.clip(round(faced + bet), least, most)
        return branches

    def buckets(self, board: int) -> Buckets:
        return buckets_of(board, self.config.groups, self.config.flop_runouts)

    def observe(self, states: States) -> Floats:
        """The cards themselves reach the network through the groups."""
        texture = np.array([_texture(board) for board in states[:, BOARD].tolist()], np.float32)
        return np.hstack([_betting_features(states), texture])


@lru_cache(maxsize=1024)
def _texture(board: int) -> tuple[float, ...]:
    cards = np.array(cards_in(board), int)
    ranks, suits = np.bincount(cards // 4, minlength=13), np.bincount(cards % 4, minlength=4)
    held = np.append(ranks[12], ranks) > 0
    run = np.convolve(held, np.ones(5), "valid").max()
    top = cards.max(initial=0) // 4 / 12
    return *(suits.max() >= np.arange(2, 5)), (ranks > 1).sum(), ranks.max() > 2, run / 4, top


@kernel
def _player(states: States) -> Ints:
    players = np.empty(len(states), np.int32)
    for b in range(len(states)):
        is_settled = states[b, TURN] == CHANCE and betting.is_all_in(states, b)
        players[b] = TERMINAL if is_settled else states[b, TURN]
    return players


@kernel
def _betting_features(states: States) -> Floats:
    features = np.zeros((len(states), 14), np.float32)
    for b in range(len(states)):
        stack = min(states[b, STACK], states[b, STACK + 1])
        least = min(states[b, SPENT], states[b, SPENT + 1])
        most = max(states[b, SPENT], states[b, SPENT + 1])
        features[b, max(states[b, DEALT] - 2, 0)] = 1
        features[b, 4 + max(states[b, TURN] + 1, 0)] = 1
        features[b, 7], features[b, 8] = states[b, ACTS] > 0, states[b, RAISES] / 3
        features[b, 9], features[b, 10] = most / stack, np.log(stack / most) / 3
        features[b, 11], features[b, 12] = 2 * (most - least) / most, (least / most) ** 0.5
        features[b, 13] = most >= stack
    return features
