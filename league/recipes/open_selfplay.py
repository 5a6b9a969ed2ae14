"""Self-play under perfect information: where games start, and when they are cut."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from league.evaluation.books import Opening
from league.nets.runtime.backend import Columns
from league.training.config import TrainConfig
from league.training.driver import SelfPlayDriver
from league_base.arrays import Array, Bools, Floats, Ints, State, States
from league_envs.core.table import sample_rows

TABLE = "moves"
_RESIGNING_SHARE = 0.8  # The other games show whether the resigned ones were really lost.


class Start(NamedTuple):
    state: State
    opening: int  # The book's opening, from which `branches` lead here. 0 is the game's own start.
    branches: tuple[int, ...] = ()
    plies: int = 0
    is_set_up: bool = False  # No moves lead to it, and it is played to the end.


class OpenSelfPlay(SelfPlayDriver):
    """A subclass searches the moves, and makes samples of finished games."""

    table = TABLE

    def __init__(
        self, config: TrainConfig, book: Sequence[Opening], rng: np.random.Generator
    ) -> None:
        super().__init__(config, rng, self._draw_starts)
        self._settings, count = config.self_play, config.self_play.games
        self._openings = [Opening("", None, ()), *book]
        self._start_states = {0: self._game.initial()[0]}  # by opening, made on first use
        self._starts = [Start(self._start_states[0], 0)] * count
        self._plies, self._random_plies = np.zeros((2, count), np.int64)
        self._may_resign = np.zeros(count, bool)

    @abstractmethod
    def _search(self, games: Array, states: States, members: Ints) -> Ints:
        """An action for each of these games."""

    @abstractmethod
    def _remember(self, games: Array, states: States, movers: Ints) -> Floats:
        """Once those actions have been played. Returns player 0's values of them."""

    @abstractmethod
    def _finish(self, games: Array, outcomes: Floats, td_lambda: float) -> Columns:
        """The samples of these games. Outcomes are player 0's."""

    def _other_start(self) -> Start | None:
        """In place of the book's or the game's own."""
        return None

    @property
    def _simulations(self) -> float:
        """For a move. A stronger network has less to learn from a short search."""
        learner, first = self._config.learner, self._config.search.simulations
        steps = self._parameters.version + learner.earlier_steps
        samples, scale = (
            steps * learner.batch_size / learner.reuse,
            self._settings.deepening_samples,
        )
        return first * math.sqrt(1 + samples / scale) if scale else first

    def _step(self) -> None:
        states, movers = self._info["state"], self._info["player"]
        actions, values = np.zeros(len(movers), np.int32), np.zeros(len(movers), np.float32)
        is_random = self._plies < self._random_plies
        if is_random.any():
            actions[is_random] = sample_rows(self._info["action_mask"][is_random], self._rng)
        if len(games := np.flatnonzero(~is_random)):
            members = self._pairing.members[games, movers[games]]
            actions[games] = self._search(games, states[games], members)
        _, _, is_over, _, self._info = self._env.step(actions)
        played = self._info
        if len(games):
            values[games] = self._remember(games, states[games], movers[games])
        self._plies += 1
        self._end(is_over, played["payoff"] / np.float32(self._game.max_payoff), played["branches"])
        is_cut = self._plies >= self._settings.max_plies
        if self._settings.resign_value is not None:
            is_cut |= self._may_resign & ~is_over & (np.abs(values) >= self._settings.resign_value)
        if is_cut.any():
            _, self._info = self._env.reset(options={"reset_mask": is_cut})
            self._end(is_cut, values, played["branches"], is_cut=True)

    def _end(
        self, has_ended: Bools, outcomes: Array, branches: Array, is_cut: bool = False
    ) -> None:
        games = np.flatnonzero(has_ended)
        if not len(games):
            return
        is_played_out = self._is_played_out(games)
        for rows, td_lambda in (~is_played_out, self._settings.td_lambda), (is_played_out, 1.0):
            if len(some := games[rows]):
                self._samples.append(self._finish(some, outcomes[some], td_lambda))
        self._report(games, outcomes[games] * np.float32(self._game.max_payoff))
        for game in games.tolist() if self._settings.records else ():
            start = self._starts[game]
            _, position, moves = self._openings[start.opening]
            position = self._game.format_position(start.state) if start.is_set_up else position
            line = [*self._game.history(position, moves)[1], *start.branches, *branches[game]]
            self._record(game, position, line, None if is_cut else outcomes[game])
        self._begin(games)

    def _begin(self, games: Array) -> None:
        super()._begin(games)
        for game, start in zip(games.tolist(), self._drawn, strict=True):
            self._starts[game], self._plies[game] = start, start.plies
        random_plies = self._rng.integers(self._settings.random_plies + 1, size=len(games))
        is_set_up = np.array([start.is_set_up for start in self._drawn])
        is_fresh = [not (start.opening or start.plies or start.is_set_up) for start in self._drawn]
        self._random_plies[games] = np.where(is_fresh, random_plies, 0)
        may_resign = self._rng.random(len(games)) < _RESIGNING_SHARE
        self._may_resign[games] = may_resign & ~self._is_played_out(games) & ~is_set_up

    def _is_played_out(self, games: Array) -> Bools:
        is_booked = np.array([self._starts[game].opening > 0 for game in games.tolist()], bool)
        return is_booked & self._settings.book_to_end

    def _draw_starts(self, count: int) -> States:
        drawn = np.zeros(count, np.int64)
        if len(self._openings) > 1:
            is_booked = self._rng.random(count) < self._settings.book_share
            drawn[is_booked] = self._rng.integers(1, len(self._openings), size=is_booked.sum())
        for index in set(drawn.tolist()) - self._start_states.keys():
            _, position, moves = self._openings[index]
            self._start_states[index] = self._game.replay(position, moves)
        self._drawn = [
            self._other_start() or Start(self._start_states[index], index)
            for index in drawn.tolist()
        ]
        return np.stack([start.state for start in self._drawn])
