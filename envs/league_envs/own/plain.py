"""Plain-Python rules as batched games. Every answer is checked before a kernel can see it."""

from collections.abc import Sequence
from functools import lru_cache
from inspect import signature
from itertools import product
from math import isqrt, prod
from numbers import Integral, Real
from typing import Any, NoReturn

import numpy as np

from league_base.arrays import Array, Doubles, Floats, Ints, State, States
from league_envs.core.game import CHANCE, PAD, TERMINAL, Game
from league_envs.core.hidden_game import HiddenGame
from league_envs.own.faults import RulesError, locate
from league_envs.own.rules import BaseRules, HiddenRules, Rules

MAX_FEATURES = 100_000
MAX_HANDS = 500
_MAX_OCCUPANCY = 256
_PAYOFF_BYTES = 1 << 26
_PLAYERS = {0: 0, 1: 1, CHANCE: CHANCE, TERMINAL: TERMINAL}


class _Plain(Game):
    """A row is the user's state, then who acts. A feature is one value in one place."""

    has_chance = True
    observation_range = (0.0, 1.0)

    def __init__(self, rules: BaseRules) -> None:
        super().__init__()
        self.author = rules
        self.num_actions = self.max_legal = self._declared("num_actions", Integral)
        self.max_plies = self._declared("max_plies", Integral)
        self.max_payoff = float(self._declared("max_payoff", Real))
        names = rules.seat_names
        if not isinstance(names, tuple | list) or list(map(type, names)) != [str, str]:
            self._refuse("seat_names", f"it is {names!r}; set it to two names")
        self.seat_names = names[0], names[1]
        start = rules.start()
        if not isinstance(start, tuple | list) or not start:
            self._refuse("start", f"it returned {start!r}, not a tuple of whole numbers")
        self._places, self.state_width = len(start), len(start) + 1
        ranges = self._ranges()
        self._lows, self._sizes = np.array([(r.start, len(r)) for r in ranges]).T
        self._offsets = self._sizes.cumsum() - self._sizes - self._lows
        self._size = int(self._sizes.sum())
        self.observation_shape = (2 * self._size,)
        self._own_occupancy = self._find_occupancy()
        self._pool(np.arange(self._places))

    def initial(self, count: int = 1) -> States:
        return self._rows("start", [self.author.start()]).repeat(count, axis=0)

    def player(self, states: States) -> Ints:
        return states[:, -1].astype(np.int32)

    def legal(self, states: States) -> Ints:
        legal = np.full((len(states), self.max_legal), PAD, np.int32)
        live = np.flatnonzero(states[:, -1] != TERMINAL)
        for row, state in zip(live.tolist(), self._tuples(states[live]), strict=True):
            moves = self.author.legal(state)
            try:
                moves = list(moves)
                if type(sum(moves)) is float or min(moves) < 0 or max(moves) >= self.num_actions:
                    raise ValueError
                legal[row, : len(moves)] = moves
            except (TypeError, ValueError):
                self._refuse(
                    "legal",
                    f"it returned {moves!r} for {state}. A game that is not over needs one or more "
                    f"different moves, each from 0 to {self.num_actions - 1} (num_actions - 1)",
                )
        return legal

    def step(self, states: States, branches: Ints) -> States:
        return self._rows(
            "step", list(map(self.author.step, self._tuples(states), branches.tolist()))
        )

    def chance(self, states: States) -> Floats:
        chances = np.zeros((len(states), self.max_legal), np.float32)
        counts = (self.legal(states) != PAD).sum(axis=1)
        for row in np.flatnonzero(states[:, -1] == CHANCE):
            shares = list(self.author.chance(state := self._tuple(states[row])))
            if len(shares) != counts[row] or min(shares) < 0 or not abs(sum(shares) - 1) < 1e-4:
                self._refuse(
                    "chance",
                    f"it returned {shares} for {state}, not {counts[row]} shares that add up to 1",
                )
            chances[row, : len(shares)] = shares
        return chances

    @property
    def num_patterns(self) -> int:
        return 2 * self._size

    def patterns(self, states: States) -> Ints:
        """Each player to move has features of its own, so a state needs no point of view."""
        return (
            states[:, : self._places] + self._offsets + self._size * (states[:, -1:] == 1)
        ).astype(np.int32)

    def observe(self, states: States) -> Floats:
        features = np.zeros((len(states), 2 * self._size), np.float32)
        np.put_along_axis(features, self.patterns(states), 1, axis=1)
        return features

    def occupancy(self, states: States, movers: Ints) -> Floats:
        """For each seat and each set of symmetric places, the share that holds each value."""
        if self._own_occupancy:
            return self._checked_occupancy(self._tuples(states), movers.tolist())
        size, count = self.occupancy_size, len(states)
        cells = (2 * (states[:, : self._places] + self._pools) + movers[:, None]) % size
        cells += size * np.arange(count)[:, None]
        shares = np.bincount(cells.ravel(), np.tile(self._weights, count), size * count)
        return np.minimum(shares, 1).astype(np.float32).reshape(count, size)

    def format_move(self, state: State, branch: int) -> str:
        return str(self.author.format_move(self._tuple(state), int(branch)))

    def render(self, state: State) -> str:
        return str(self.author.render(self._tuple(state)))

    def _tuple(self, state: State) -> tuple[int, ...]:
        return tuple(state[: self._places].tolist())

    def _tuples(self, states: States) -> list[tuple[int, ...]]:
        return list(map(tuple, states[:, : self._places].tolist()))

    def _pool(self, leaders: Array) -> None:
        """Places with the same leader share their diversity features."""
        chiefs, orbits, counts = np.unique(leaders, return_inverse=True, return_counts=True)
        sizes = self._sizes[chiefs]
        self._pools, self._weights = (
            (sizes.cumsum() - sizes)[orbits] - self._lows,
            1 / counts[orbits],
        )
        self.occupancy_size = min(2 * int(sizes.sum()), _MAX_OCCUPANCY)
        if self._own_occupancy:
            self.occupancy_size = max(
                np.size(self._own_occupancy(tuple(self.author.start()), 0)), 1
            )

    def _find_occupancy(self) -> Any:
        """The rules' own diversity features, if any. They need not ask who moved."""
        own: Any = getattr(self.author, "occupancy", None)
        if not callable(own):
            return None
        return own if len(signature(own).parameters) > 1 else lambda state, _: own(state)

    def _checked_occupancy(self, states: Sequence[Any], movers: Sequence[int]) -> Floats:
        rows = np.empty((len(states), self.occupancy_size), np.float32)
        for row, state, mover in zip(rows, states, movers, strict=True):
            answer = np.ravel(self._own_occupancy(state, mover))
            is_shaped = answer.shape == row.shape and answer.dtype.kind in "iubf"
            if not (is_shaped and ((answer >= 0) & (answer <= 1)).all()):
                wanted = f"{len(row)} numbers from 0 to 1"
                self._refuse(
                    "occupancy", f"it returned {answer.tolist()} for {state}, not {wanted}"
                )
            row[:] = answer
        return rows

    def _rows(self, method: str, states: Sequence[Any]) -> States:
        rows = np.zeros((len(states), self.state_width), np.int64)
        if states and not self._are_valid(states, rows[:, : self._places]):
            state = next(s for s in states if not self._are_valid([s], rows[:1, : self._places]))
            self._refuse(
                method,
                f"it returned {state!r}, not a tuple of {self._places} whole numbers, "
                f"each within values = {self.author.values}",
            )
        states = self._tuples(rows)
        answers = list(map(self.author.player, states))
        players: list[Any] = [_PLAYERS.get(answer) for answer in answers]
        if None in players:
            at = players.index(None)
            self._refuse(
                "player",
                f"it returned {answers[at]!r} for {states[at]}, not 0, 1, CHANCE or TERMINAL",
            )
        rows[:, -1] = players
        return rows

    def _are_valid(self, states: Sequence[Any], into: Array) -> bool:
        try:
            table = np.array(states)
        except ValueError:
            return False
        if table.shape != into.shape or table.dtype.kind not in "iub":
            return False
        into[:] = table
        return bool(((into >= self._lows) & (into < self._lows + self._sizes)).all())

    def _checked_payoff(self, payoff: Any, state: tuple[int, ...]) -> float:
        if not isinstance(payoff, Real | np.bool_) or not abs(float(payoff)) <= self.max_payoff:
            self._refuse(
                "payoff",
                f"it returned {payoff!r} for {state}. A zero-sum game has one number, which player "
                f"0 wins from player 1, of a size up to max_payoff = {self.max_payoff:g}",
                "zero sum",
            )
        return float(payoff)

    def _ranges(self) -> list[range]:
        values: Any = getattr(self.author, "values", None)
        ranges = [values] * self._places if isinstance(values, range) else values
        if not (
            isinstance(ranges, list | tuple)
            and len(ranges) == self._places
            and all(isinstance(r, range) and r.step == 1 and r for r in ranges)
        ):
            self._refuse("values", f"set it to a range, or to a list of {self._places} ranges")
        if (total := sum(r.stop - r.start for r in ranges)) > MAX_FEATURES:
            self._refuse(
                "values",
                f"the ranges hold {total:,} values, past the limit of {MAX_FEATURES:,}. Give each "
                "cell or counter a place of its own",
            )
        return list(ranges)

    def _declared(self, name: str, kind: type) -> Any:
        value: Any = getattr(self.author, name, None)
        if not isinstance(value, kind) or not 0 < float(value) < 2**31:  # type: ignore[arg-type]
            whole = "whole " * (kind is Integral)
            self._refuse(name, f"it is {value!r}; set it to a {whole}number above 0")
        return value

    def _refuse(self, member: str, reason: str, check: str | None = None) -> NoReturn:
        error = RulesError(f"{locate(self.author, member)}: {reason}")
        error.check = check
        raise error


class PlainGame(_Plain):
    author: Rules

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        identity = list(range(self._places)), list(range(self.num_actions))
        pairs = [identity, *(tuple(map(list, pair)) for pair in rules.symmetries())]
        for number, pair in enumerate(pairs):
            if tuple(map(sorted, pair)) != identity or any(
                (column[pair[0]] != column).any() for column in (self._lows, self._sizes)
            ):
                self._refuse(
                    "symmetries",
                    f"symmetry {number} must be a pair: an order of the {self._places} places that "
                    f"keeps their ranges, and an order of the {self.num_actions} moves",
                )
        places = np.array([pair[0] for pair in pairs])
        self.num_symmetries = len(pairs)
        self._images = np.array([pair[1] for pair in pairs], np.int32)
        self._sources = np.column_stack([places.argsort(axis=1), [self._places] * len(pairs)])
        leaders = np.arange(self._places)
        while ((lower := leaders[places].min(axis=0)) != leaders).any():
            leaders = lower
        self._pool(leaders)
        self.board_shape = self._find_board()

    @property
    def shares_features(self) -> bool:
        """Whether the diversity features are too few for each value of each place."""
        return 2 * int((self._pools + self._lows + self._sizes).max()) > self.occupancy_size

    def occupancy_boards(self, occupancy: Array) -> dict[str, Array]:
        """[M, D] as [M, rows, columns], for each seat and each value but the blank."""
        if not self.board_shape or self._own_occupancy:
            return {}
        cells, boards = prod(self.board_shape), {}
        values = self._lows[0] + np.arange(self._sizes[0])
        blank = np.bincount(self.initial()[0, :cells] - values[0]).argmax()
        places = self._pools[:cells].reshape(self.board_shape) + values[:, None, None]
        for seat, name in enumerate(self.seat_names):
            means = occupancy[:, (2 * places + seat) % self.occupancy_size]
            # Else a member would stand out by how often it happened to have that seat.
            means = means / np.maximum(means.sum(axis=1, keepdims=True), 1e-9)
            for at in np.flatnonzero(values != values[blank]):
                boards[f"As {name}: value {values[at]}"] = means[:, at]
        return boards

    def _find_board(self) -> tuple[int, ...]:
        """Unless the rules say, a square that fills the state but for a few places at its end."""
        side = isqrt(self._places)
        is_square = side > 2 and self._places - side**2 <= 4
        is_square &= self._sizes[0] <= 3 or self.num_actions >= side**2
        is_alike = (self._lows == self._lows[0]) & (self._sizes == self._sizes[0])
        if (shape := getattr(self.author, "board_shape", None)) is None:
            return (side, side) if is_square and is_alike[: side**2].all() else ()
        is_pair = isinstance(shape, tuple | list) and list(map(type, shape)) == [int, int]
        if not (is_pair and min(shape) > 0 and is_alike[: prod(shape)].sum() == prod(shape)):
            self._refuse(
                "board_shape",
                f"it is {shape!r}; set it to the rows and columns of the cells with which a state "
                "begins, which must all have the same values",
            )
        return tuple(shape)

    def payoff(self, states: States) -> Floats:
        payoffs = np.zeros(len(states), np.float32)
        over = np.flatnonzero(states[:, -1] == TERMINAL)
        payoffs[over] = [
            self._checked_payoff(self.author.payoff(state), state)
            for state in self._tuples(states[over])
        ]
        return payoffs

    def transform(self, states: States, symmetries: Ints) -> States:
        images = np.take_along_axis(states, self._sources[symmetries], axis=1)
        return np.ascontiguousarray(images)

    def action_images(self) -> Ints:
        return self._images


class PlainHiddenGame(_Plain, HiddenGame):
    author: HiddenRules

    def __init__(self, rules: HiddenRules) -> None:
        super().__init__(rules)
        self._hands = [str(hand) for hand in getattr(rules, "hands", ())]
        count = self.num_private = len(self._hands)
        if not 1 <= count <= MAX_HANDS:
            self._refuse("hands", f"set it to the names of 1 to {MAX_HANDS} hands")
        priors = [np.array(list(rules.prior(player)), np.float64) for player in range(2)]
        if not all(p.shape == (count,) and p.min() >= 0 and 0 < p.sum() < np.inf for p in priors):
            self._refuse("prior", f"it must return {count} weights, none below 0 and not all 0")
        self._prior = np.array([prior / prior.sum() for prior in priors])
        self._pairs = [pair for pair in product(*self._held(priors)) if rules.can_coexist(*pair)]
        if not any(priors[0][first] and priors[1][second] for first, second in self._pairs):
            self._refuse("can_coexist", "no two hands can be dealt together")
        self._coexist = self._table([1.0] * len(self._pairs))
        self._payoffs = lru_cache(_PAYOFF_BYTES // (8 * count**2 + 500))(self._payoffs_afresh)

    def prior(self) -> Doubles:
        return self._prior.copy()

    def compatible(self, states: States, reach: Doubles) -> Doubles:
        return np.stack([reach[:, 1] @ self._coexist.T, reach[:, 0] @ self._coexist], axis=1)

    def terminal_values(self, states: States, reach: Doubles) -> Doubles:
        values = np.zeros(reach.shape)
        endings, owners = np.unique(states, axis=0, return_inverse=True)
        for number in np.flatnonzero(endings[:, -1] == TERMINAL):
            rows, payoffs = owners.ravel() == number, self._payoffs(self._tuple(endings[number]))
            values[rows, 0], values[rows, 1] = reach[rows, 1] @ payoffs.T, -reach[rows, 0] @ payoffs
        return values

    def format_private(self, player: int, private: int) -> str:
        return self._hands[private]

    def _held(self, priors: list[Array]) -> list[list[int]]:
        """The hands that each player can ever have."""
        return [np.flatnonzero(prior).tolist() for prior in priors]

    def _payoffs_afresh(self, state: tuple[int, ...]) -> Doubles:
        payoffs = [self.author.payoff(state, *pair) for pair in self._pairs]
        if payoffs != [self.author.payoff(state, *pair) for pair in self._pairs]:
            self._refuse("payoff", f"it gave two answers for {state} and the same hands", "purity")
        return self._table([self._checked_payoff(payoff, state) for payoff in payoffs])

    def _table(self, entries: list[float]) -> Doubles:
        table = np.zeros((self.num_private, self.num_private))
        table[tuple(zip(*self._pairs, strict=True))] = entries
        return table
