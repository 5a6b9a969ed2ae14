"""Live games: public states, the private states really dealt, and the dice."""

from collections.abc import Callable

import numpy as np

from league_base.arrays import Array, Doubles, Floats, Ints, States
from league_base.errors import InputError
from league_envs.core.game import CHANCE, PAD, TERMINAL, Game
from league_envs.core.hidden_game import HiddenGame
from league_envs.core.listing import abbreviate

Starts = Callable[[int], States]


def sample_rows(weights: Array, rng: np.random.Generator) -> Array:
    """One index from each row, in proportion to its weights."""
    totals = np.cumsum(weights, axis=1, dtype=np.float64)
    return (totals <= rng.random((len(totals), 1)) * totals[:, -1:]).sum(axis=1)


def open_table(
    game: Game, count: int, rng: np.random.Generator, starts: Starts | None = None
) -> "Table":
    kind = HiddenTable if isinstance(game, HiddenGame) else Table
    table = kind(game, count, rng, starts or game.initial)
    table.deal(np.arange(count))
    return table


def observation_shape(game: Game) -> tuple[int, ...]:
    """Under hidden information: the public features, flat, then the private state one-hot."""
    if isinstance(game, HiddenGame):
        return (int(np.prod(game.observation_shape)) + game.num_private,)
    return game.observation_shape


def action_count(game: Game) -> int:
    return game.num_private_actions if isinstance(game, HiddenGame) else game.num_actions


class Table:
    """B games in play. Chance moves by itself, so a game always waits for a player or is over."""

    def __init__(self, game: Game, count: int, rng: np.random.Generator, starts: Starts) -> None:
        self.game, self.rng, self._starts = game, rng, starts
        self.states = game.initial(count)
        self.privates = np.zeros((count, 2), dtype=np.int32)
        self.origins = self.states.copy()  # where each game began
        self.branches: list[list[int]] = [[] for _ in range(count)]  # its public history since

    def deal(self, rows: Array) -> None:
        """Start new games in `rows`."""
        self.states[rows] = self.origins[rows] = self._starts(len(rows))
        self._deal_privates(rows)
        for row in rows:
            self.branches[row] = []
        self._roll_chance(rows)

    def player(self) -> Ints:
        return self.game.player(self.states)

    def action_mask(self) -> Array:
        """[B, A] int8, as Gymnasium's spaces want it."""
        legal = self.game.legal(self.states)
        mask = np.zeros((len(legal), self.game.num_actions), dtype=np.int8)
        rows, slots = np.nonzero(legal != PAD)
        mask[rows, legal[rows, slots]] = 1
        return mask

    def play(self, actions: Array, rows: Array | None = None) -> None:
        """Take one action in each of `rows` (all by default). An illegal one changes nothing."""
        rows = np.arange(len(self.states)) if rows is None else rows
        actions, mask = np.asarray(actions), self.action_mask()
        if actions.shape != rows.shape or actions.dtype.kind not in "iu":
            raise InputError(f"expected {len(rows)} whole-number actions, got {actions!r}")
        is_known = (actions >= 0) & (actions < mask.shape[1])
        is_legal = is_known & (mask[rows, np.where(is_known, actions, 0)] == 1)
        if not is_legal.all():
            fault = np.argmin(is_legal)
            legal = ", ".join(abbreviate(map(str, np.flatnonzero(mask[rows[fault]]))))
            remedy = f"the legal actions are [{legal}]" if legal else "that game is over"
            raise InputError(f"action {actions[fault]} is illegal in game {rows[fault]}: {remedy}")
        self._advance(rows, self._take(rows, actions.astype(np.int32)))
        self._roll_chance(rows)

    def payoff(self) -> Floats:
        """[B] player 0's payoff, which is 0 until the game ends."""
        return self.game.payoff(self.states)

    def observe(self, viewers: Ints) -> Floats:
        return self.game.observe(self.states)

    def _deal_privates(self, rows: Array) -> None:
        """Perfect information has none."""

    def _take(self, rows: Array, actions: Ints) -> Ints:
        """Apply the private side of each action, and return its public branch."""
        return actions

    def _can_happen(self, rows: Array, branches: Ints) -> Array:
        return np.ones(len(rows), dtype=bool)

    def _advance(self, rows: Array, branches: Ints) -> None:
        self.states[rows] = self.game.step(self.states[rows], branches)
        for row, branch in zip(rows.tolist(), branches.tolist(), strict=True):
            self.branches[row].append(branch)

    def _roll_chance(self, rows: Array) -> None:
        while len(rows := rows[self.game.player(self.states[rows]) == CHANCE]):
            states = self.states[rows]
            slots = sample_rows(self.game.chance(states), self.rng)
            branches = self.game.legal(states)[np.arange(len(rows)), slots]
            can_happen = self._can_happen(rows, branches)  # The others are drawn again.
            self._advance(rows[can_happen], branches[can_happen])


class HiddenTable(Table):
    game: HiddenGame

    def action_mask(self) -> Array:
        if not self.game.secret_actions:
            return super().action_mask()
        mask = np.zeros((len(self.states), self.game.num_private_actions), dtype=np.int8)
        rows, actions, _, _ = self._own_moves(np.flatnonzero(self.player() >= 0))
        mask[rows, actions] = 1
        return mask

    def payoff(self) -> Floats:
        payoff = np.zeros(len(self.states), dtype=np.float32)
        rows = np.flatnonzero(self.player() == TERMINAL)
        if len(rows):
            values = self.game.terminal_values(self.states[rows], self._certain_reach(rows))
            payoff[rows] = values[np.arange(len(rows)), 0, self.privates[rows, 0]]
        return payoff

    def observe(self, viewers: Ints) -> Floats:
        rows = np.arange(len(self.states))
        public = self.game.observe(self.states).reshape(len(rows), -1)
        return np.hstack([public, self._certain_reach(rows)[rows, viewers]], dtype=np.float32)

    def _certain_reach(self, rows: Array) -> Doubles:
        held = self.privates[rows, :, None] == np.arange(self.game.num_private)
        return held.astype(np.float64)

    def _deal_privates(self, rows: Array) -> None:
        states = self.states[rows]
        reach = np.repeat(self.game.prior()[None], len(rows), axis=0)
        for player in range(2):
            weights = reach[:, player] * self.game.compatible(states, reach)[:, player]
            self.privates[rows, player] = sample_rows(weights, self.rng)
            reach[:, player] = self._certain_reach(rows)[:, player]

    def _own_moves(self, rows: Array) -> tuple[Array, Array, Array, Array]:
        """(row, action, branch, next private state) of each move that the real mover has."""
        states = self.states[rows]
        moves = self.game.moves(states)
        held = self.privates[rows, self.game.player(states)]
        owner = np.repeat(np.arange(len(rows)), np.diff(moves.first))
        real = moves.private == held[owner]
        return rows[owner[real]], moves.action[real], moves.branch[real], moves.next_private[real]

    def _take(self, rows: Array, actions: Ints) -> Ints:
        if not self.game.secret_actions:
            return actions
        owners, own_actions, branches, next_privates = self._own_moves(rows)
        wanted = np.empty(len(self.states), dtype=np.int32)
        wanted[rows] = actions
        taken = own_actions == wanted[owners]
        self.privates[rows, self.player()[rows]] = next_privates[taken]
        return branches[taken]

    def _can_happen(self, rows: Array, branches: Ints) -> Array:
        possible = self.game.possible(self.game.step(self.states[rows], branches))
        held = np.take_along_axis(possible, self.privates[rows, :, None], axis=2)
        return held[:, 0, 0] & held[:, 1, 0]
