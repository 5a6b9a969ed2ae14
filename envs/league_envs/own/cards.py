"""Plain hidden rules whose moves depend on the hand, or change it, or are not fully shown.

The rules never say which hands are still possible. That follows from the moves, so each row
carries it, as one bit for each player and hand.
"""

from functools import lru_cache
from numbers import Integral
from typing import Any

import numpy as np

from league_base.arrays import Array, Bools, Doubles, Ints, States
from league_envs.core.game import CHANCE, PAD, TERMINAL
from league_envs.core.hidden_game import Moves
from league_envs.own.plain import PlainHiddenGame
from league_envs.own.rules import HiddenRules

_HOOKS = "playable", "shown", "hand_after"
_STATES_REMEMBERED = 20_000


def plays_from_the_hand(rules: type[HiddenRules]) -> bool:
    return any(getattr(rules, hook) is not getattr(HiddenRules, hook) for hook in _HOOKS)


class PlainCardGame(PlainHiddenGame):
    secret_actions = True

    def __init__(self, rules: HiddenRules) -> None:
        super().__init__(rules)
        self._words = -(-2 * self.num_private // 64)
        self.state_width += self._words
        self._can_meet = self._coexist > 0
        self._options = lru_cache(_STATES_REMEMBERED)(self._options_afresh)
        self._child = lru_cache(_STATES_REMEMBERED)(self._child_afresh)
        self._showdown = lru_cache(_STATES_REMEMBERED)(self._showdown_afresh)

    def initial(self, count: int = 1) -> States:
        return self._with_hands(super().initial()[0], self._prior > 0)[None].repeat(count, axis=0)

    def possible(self, states: States) -> Bools:
        words = np.ascontiguousarray(states[:, self._places : -1])
        bits = np.unpackbits(words.view(np.uint8), axis=1, count=2 * self.num_private)
        return bits.view(bool).reshape(len(states), 2, self.num_private)

    def legal(self, states: States) -> Ints:
        """What everyone may see next: the shown moves of any possible hand."""
        legal, players = np.full((len(states), self.max_legal), PAD, np.int32), states[:, -1]
        legal[players == CHANCE] = super().legal(states[players == CHANCE])
        for row in np.flatnonzero(players >= 0):
            branches = sorted(set(self._options(states[row].tobytes())[2].tolist()))
            legal[row, : len(branches)] = branches
        return legal

    def moves(self, states: States) -> Moves:
        tables = [self._options(state.tobytes()) for state in states]
        first = np.cumsum([0, *(table.shape[1] for table in tables)], dtype=np.int32)
        return Moves(first, *np.hstack([np.empty((4, 0), np.int32), *tables]))

    def step(self, states: States, branches: Ints) -> States:
        children = np.empty_like(states)
        for row, branch in enumerate(branches.tolist()):
            children[row] = self._child(states[row].tobytes(), branch)
        return children

    def compatible(self, states: States, reach: Doubles) -> Doubles:
        possible = self.possible(states)
        return super().compatible(states, reach * possible) * possible

    def terminal_values(self, states: States, reach: Doubles) -> Doubles:
        """Search asks about the same few endings many times over, and each has few deals."""
        if not len(rows := np.flatnonzero(states[:, -1] == TERMINAL)):
            return np.zeros(reach.shape)
        keys = states[rows].view(f"V{8 * self.state_width}").ravel()
        endings, owners = np.unique(keys, return_inverse=True)
        tables = [self._showdown(ending) for ending in endings.tolist()]
        sizes = np.array([len(table[0]) for table in tables])
        counts = sizes[owners]
        deals = np.arange(counts.sum()) + (sizes.cumsum()[owners] - counts.cumsum()).repeat(counts)
        firsts, seconds, payoffs = (np.concatenate(c)[deals] for c in zip(*tables, strict=True))
        starts, flat = (2 * self.num_private * rows).repeat(counts), reach.ravel()
        firsts, seconds = starts + firsts, starts + self.num_private + seconds
        gains = np.concatenate([payoffs * flat[seconds], -payoffs * flat[firsts]])
        sums: Any = np.bincount(np.concatenate([firsts, seconds]), gains, flat.size)
        return sums.reshape(reach.shape)

    def _held(self, priors: list[Array]) -> list[list[int]]:
        """Moves may lead to hands that are never dealt."""
        return [list(range(self.num_private))] * 2

    def _options_afresh(self, key: bytes) -> Ints:
        """[4, N] the hand, the move, what is shown, and the hand after."""
        row, rules = np.frombuffer(key, np.int64), self.author
        state, mover, options = self._tuple(row), row[-1], []
        for hand in (
            np.flatnonzero(self.possible(row[None])[0, mover]).tolist() if mover >= 0 else ()
        ):
            where, answer = f"{state} and the hand {self._hands[hand]}", rules.playable(state, hand)
            moves = list(answer) if hasattr(answer, "__iter__") else []
            if not moves or len(set(moves)) < len(moves):
                self._refuse("playable", f"it returned {answer!r} for {where}, not different moves")
            for move in moves:
                move = self._number("playable", move, self.num_actions, where)
                shown = self._number("shown", rules.shown(state, move), self.num_actions, where)
                after = rules.hand_after(state, hand, move)
                after = self._number("hand_after", after, self.num_private, where)
                options.append((hand, move, shown, after))
        table = np.array(options, np.int32).reshape(-1, 4).T
        self._require_same_deals(row, table)
        return table

    def _require_same_deals(self, row: Array, options: Ints) -> None:
        if len(options[0]):
            meets = self._can_meet.T if row[-1] else self._can_meet
            meets = meets[:, self.possible(row[None])[0, 1 - row[-1]]]
            if (is_wrong := (meets[options[0]] != meets[options[3]]).any(axis=1)).any():
                before, after = (self._hands[h] for h in options[[0, 3], is_wrong.argmax()])
                self._refuse(
                    "hand_after",
                    f"{before} becomes {after}, which can_coexist with other hands than it did. "
                    "A hand must remember every card that it was dealt",
                )

    def _child_afresh(self, key: bytes, branch: int) -> Array:
        row = np.frombuffer(key, np.int64)
        possible, mover = self.possible(row[None])[0].copy(), row[-1]
        if mover >= 0:
            _, _, shown, after = self._options(key)
            possible[mover] = False
            possible[mover, after[shown == branch]] = True
        return self._with_hands(super().step(row[None], np.array([branch]))[0], possible)

    def _showdown_afresh(self, key: bytes) -> tuple[Array, Array, Doubles]:
        row = np.frombuffer(key, np.int64)
        state, (first, second) = self._tuple(row), self.possible(row[None])[0]
        firsts, seconds = np.nonzero(self._can_meet & first[:, None] & second)
        pairs = zip(firsts.tolist(), seconds.tolist(), strict=True)
        payoffs = [self._checked_payoff(self.author.payoff(state, *pair), state) for pair in pairs]
        return firsts, seconds, np.array(payoffs)

    def _with_hands(self, row: Array, possible: Bools) -> Array:
        """A hand is ruled out too once no possible hand of the opponent's can be dealt with it."""
        pairs = self._can_meet & possible[0][:, None] & possible[1]
        bits = np.zeros(64 * self._words, bool)
        bits[: 2 * self.num_private] = np.concatenate([pairs.any(axis=1), pairs.any(axis=0)])
        row[self._places : -1] = np.packbits(bits).view(np.int64)
        return row

    def _number(self, method: str, answer: Any, limit: int, where: str) -> int:
        if not (isinstance(answer, Integral) and 0 <= int(answer) < limit):
            self._refuse(
                method, f"it gave {answer!r} for {where}, not a number from 0 to {limit - 1}"
            )
        return int(answer)
