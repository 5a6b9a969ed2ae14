"""Kernels that sample these games for MCCFR, without building them."""

from collections.abc import Sequence

import numpy as np

from league_base.arrays import Doubles, States
from league_base.jit import kernel
from league_envs.core.game import CHANCE, TERMINAL
from league_envs.games.liars_dice import LiarsDice
from league_envs.games.limit_poker import DEAL, NO_CARD, NOBODY, LimitPoker
from league_envs.tabular.histories import information_name
from league_envs.tabular.simulators import (
    NO_REFERENCE_COUNTS,
    Entered,
    Simulator,
    uniform,
)

_PLAYER, _FOLDER, _STAKE, _CARDS, _SUITS, _WIDTH, _CHILDREN = range(7)
_BOARDS = 32


class PokerSimulator(Simulator):
    def __init__(self, game: LimitPoker) -> None:
        self.game, self.spec, self.enter = game, game.spec, _enter_poker
        self.path = np.zeros((game.max_plies + 1, 4), dtype=np.int64)
        self.rules = np.zeros((len(game.nodes), _CHILDREN + DEAL), dtype=np.int64)
        for row, node, options in zip(self.rules, game.nodes, game.children, strict=True):
            children = options[options >= 0]
            facts = [node.player, node.folder, min(node.stakes), game.num_private, game.suits]
            row[: _CHILDREN + len(children)] = [*facts, len(children), *children]

    def describe(self, player: int, major: int, minor: int) -> tuple[str, Sequence[str]]:
        game, (node, board) = self.game, divmod(major, _BOARDS)
        seen = [game.cards[board - 1] if move == "/" else move for move in game.nodes[node].moves]
        actions = [
            move for move, child in zip("fcr", game.children[node], strict=False) if child >= 0
        ]
        return information_name(game, game.cards[minor], seen), actions


@kernel(**NO_REFERENCE_COUNTS)
def _enter_poker(
    rules: States, amounts: Doubles, path: States, depth: int, index: int, noise: int
) -> Entered:
    cards, suits = rules[0, _CARDS], rules[0, _SUITS]
    if depth == 0:
        node, board = 0, NO_CARD
        path[0, 2] = int(uniform(noise, 0) * cards)
        path[0, 3] = int(uniform(noise, 1) * (cards - 1))
        path[0, 3] += path[0, 3] >= path[0, 2]
    else:
        node, board = rules[path[depth - 1, 0], _CHILDREN + index], path[depth - 1, 1]
    first, second = path[0, 2], path[0, 3]
    if rules[node, _PLAYER] == CHANCE:
        node, board = rules[node, _CHILDREN], int(uniform(noise, 2) * (cards - 2))
        board += board >= min(first, second)
        board += board >= max(first, second)
    path[depth, 0], path[depth, 1] = node, board
    player = rules[node, _PLAYER]
    if player != TERMINAL:
        return player, rules[node, _WIDTH], node * _BOARDS + board + 1, path[0, 2 + player], 0.0
    if rules[node, _FOLDER] != NOBODY:
        lead = 2 * rules[node, _FOLDER] - 1
    else:
        first, second, board = first // suits, second // suits, board // suits
        lead = np.sign(first - second + cards * (int(first == board) - int(second == board)))
    return TERMINAL, 0, 0, 0, float(lead * rules[node, _STAKE])


class DiceSimulator(Simulator):
    def __init__(self, game: LiarsDice) -> None:
        self.game, self.spec, self.enter = game, game.spec, _enter_dice
        self.path = np.zeros((game.max_plies + 1, 4), dtype=np.int64)
        self.rules, self.amounts = game.matches.astype(np.int64), game.prior().cumsum(axis=1)
        self._moves = [game.format_move(game.initial()[0], b) for b in range(game.num_actions)]

    def describe(self, player: int, major: int, minor: int) -> tuple[str, Sequence[str]]:
        seen = [move for bid, move in enumerate(self._moves) if major >> bid & 1]
        name = information_name(self.game, self.game.format_private(player, minor), seen)
        return name, self._moves[major.bit_length() :] if major else self._moves[:-1]


@kernel(**NO_REFERENCE_COUNTS)
def _enter_dice(
    rules: States, amounts: Doubles, path: States, depth: int, index: int, noise: int
) -> Entered:
    faces, hands = rules.shape
    liar, player = 2 * faces * rules[0, hands - 1], depth % 2  # The last hand is all wild.
    if depth == 0:
        for seat in range(2):
            hand, draw = 0, uniform(noise, seat)
            while hand < hands - 1 and amounts[seat, hand] <= draw:
                hand += 1
            path[0, 2 + seat] = hand
        path[0, 0], path[0, 1] = -1, 0
        return 0, liar, 0, path[0, 2], 0.0
    last = path[depth - 1, 0]
    bid = last + 1 + index
    if bid == liar:
        stands = rules[last % faces, path[0, 2]] + rules[last % faces, path[0, 3]] > last // faces
        return TERMINAL, 0, 0, 0, 1.0 if stands == (player == 0) else -1.0
    path[depth, 0], path[depth, 1] = bid, path[depth - 1, 1] | 1 << bid
    return player, liar - bid, path[depth, 1], path[0, 2 + player], 0.0
