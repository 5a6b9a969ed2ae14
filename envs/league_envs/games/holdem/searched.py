"""Hold'em as search sees it: a few bet sizes, one round at a time, and hands in groups."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from league_base.arrays import Array, Doubles, Floats, Ints, State, States
from league_base.jit import kernel
from league_envs.core.game import CHANCE, PAD, TERMINAL
from league_envs.core.searched import SearchedGame
from league_envs.games.holdem import betting
from league_envs.games.holdem.betting import (
    ACTS,
    BOARD,
    CALL,
    DEALT,
    FOLD,
    FOLDER,
    NOBODY,
    OFFER,
    RAISE,
    RAISES,
    SPENT,
    STACK,
    TURN,
)
from league_envs.games.holdem.buckets import Buckets, buckets_of
from league_envs.games.holdem.cards import HANDS, cards_in
from league_envs.games.holdem.config import HoldemConfig
from league_envs.games.holdem.game import Holdem
from league_envs.games.holdem.sizing import raise_totals

_LEAST_ODD_SHARE = 0.2  # of the pot


class SearchedHoldem(SearchedGame, Holdem):
    """The actions are fold, call, each size, all-in, and the raise on offer.

    A called all-in ends the hand at once, at its equity.
    """

    searches_at_once, max_simulations = 1, 10_000

    def __init__(self, game: Holdem, config: HoldemConfig) -> None:
        self.config, self._sizes = config, max(len(config.bets), len(config.raises))
        super().__init__(**game.options)

    @property
    def num_private_actions(self) -> int:
        return self._sizes + 4

    def player(self, states: States) -> Ints:
        return _player(states)

    def legal(self, states: States) -> Ints:
        legal = np.full((len(states), self.num_private_actions), PAD, np.int32)
        for row, state in enumerate(states):
            branches = [branch for branch in self._branches(state) if branch != PAD]
            legal[row, : len(branches)] = branches
        return legal

    def action_numbers(self, states: States, legal: Ints) -> Ints:
        branches = np.array([self._branches(state) for state in states])
        return (legal[:, :, None] == branches[:, None]).argmax(axis=2).astype(np.int32)

    def real_actions(self, state: State, private: int) -> Ints:
        return np.array(self._branches(state), np.int32)

    def _branches(self, state: State) -> list[int]:
        """By action."""
        if state[TURN] < 0:
            return [PAD] * self.num_private_actions
        config = self.config
        shares = config.raises if state[RAISES] else config.bets
        shares = shares if state[RAISES] < config.max_raises else ()
        *sized, shove = raise_totals(state, shares, config.all_in)
        totals = [*sized, *[0] * (self._sizes - len(sized)), shove]
        totals.append(0 if state[OFFER] in totals else int(state[OFFER]))
        fold = FOLD if betting.may_fold(state[None], 0) else PAD
        return [fold, CALL, *(RAISE + total if total else PAD for total in totals)]

    def offer(self, states: States, branches: Ints) -> States:
        offered = states.copy()
        offered[:, OFFER] = np.maximum(branches - RAISE, 0)
        return offered

    def odd_branches(self, states: States, draws: Doubles) -> Ints:
        """From a fifth of the pot to all-in, with small bets the commonest."""
        branches = np.full(len(states), PAD, np.int32)
        for row, draw in enumerate(draws):
            least, most = betting.raise_limits(states, row)
            if least <= most:
                faced = states[row, SPENT : SPENT + 2].max()
                smallest = _LEAST_ODD_SHARE * 2 * faced
                bet = smallest * (1.2 * (most - faced) / smallest) ** draw**2
                branches[row] = RAISE + np.clip(round(faced + bet), least, most)
        return branches

    def terminal_values(self, states: States, reach: Doubles) -> Doubles:
        values = super().terminal_values(states, reach)
        early = np.flatnonzero((states[:, FOLDER] == NOBODY) & (states[:, DEALT] < 5))
        if len(early):
            states, reach = states[early], reach[early]
            compatible = self.compatible(states, reach)
            for rows, buckets in self.board_buckets(states):
                equity = read_ranges(buckets, reach[rows], compatible[rows])[1]
                stakes = states[rows, SPENT : SPENT + 2].min(axis=1)
                values[early[rows]] = equity * compatible[rows] * stakes[:, None, None]
        return values

    def board_buckets(self, states: States) -> Iterator[tuple[Array | slice, Buckets]]:
        """The rows that are on each board, with its buckets."""
        boards = set(states[:, BOARD].tolist())
        for board in boards:
            rows = np.flatnonzero(states[:, BOARD] == board) if len(boards) > 1 else slice(None)
            yield rows, buckets_of(board, self.config.groups, self.config.flop_runouts)

    def observe(self, states: States) -> Floats:
        """The cards themselves reach the network through the groups."""
        texture = np.array([_texture(board) for board in states[:, BOARD].tolist()], np.float32)
        return np.hstack([_betting_features(states), texture])


def read_ranges(buckets: Buckets, reach: Doubles, compatible: Doubles) -> tuple[Floats, Floats]:
    """[B, 2, K] each range by group, and [B, 2, H] each hand's wins less its losses against it."""
    grouped, totals = _by_group(buckets.group, reach, len(buckets.edge))
    equity = (grouped[:, ::-1].reshape(-1, len(buckets.edge)) @ buckets.edge).reshape(reach.shape)
    _per_opponent(equity, compatible, totals)
    return grouped, equity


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


@kernel(fastmath=True)
def _by_group(group: Array, reach: Doubles, groups: int) -> tuple[Floats, Doubles]:
    """The shares [B, 2, K] of each range, and its total [B, 2]."""
    shares, totals = np.zeros((len(reach), 2, groups), np.float32), np.zeros((len(reach), 2))
    for b in range(len(reach)):
        sums = np.zeros((groups, 2))
        for hand in range(HANDS):
            sums[group[hand], 0] += reach[b, 0, hand]
            sums[group[hand], 1] += reach[b, 1, hand]
        for seat in range(2):
            for k in range(groups):
                totals[b, seat] += sums[k, seat]
            for k in range(groups):
                if sums[k, seat] > 1e-9 * totals[b, seat]:  # Subnormal numbers are very slow.
                    shares[b, seat, k] = sums[k, seat] / totals[b, seat]
    return shares, totals


@kernel(fastmath=True)
def _per_opponent(equity: Floats, compatible: Doubles, totals: Doubles) -> None:
    for b in range(len(equity)):
        for seat in range(2):
            scale = 1 / max(totals[b, 1 - seat], 1e-200)
            for hand in range(HANDS):
                met = max(np.float32(scale * compatible[b, seat, hand]), np.float32(1e-6))
                equity[b, seat, hand] = min(max(equity[b, seat, hand], -met), met) / met
