"""Self-play by tree search."""

from collections.abc import Sequence

import numpy as np

from league.evaluation.books import Opening
from league.recipes.alphazero.player import Findings, TreePlayer
from league.recipes.alphazero.restarts import Restarts, Start
from league.recipes.alphazero.trajectories import Trajectories
from league.training.config import TrainConfig
from league.training.driver import SelfPlayDriver
from league_base.arrays import Array, Bools, Floats, States
from league_envs.core.table import sample_rows

TABLE = "moves"
_RESIGNING_SHARE = 0.8  # The other games show whether the resigned ones were really lost.
_QUICK_DIVISOR = 4


class TreeSelfPlay(SelfPlayDriver):
    table = TABLE

    def __init__(
        self, config: TrainConfig, book: Sequence[Opening], rng: np.random.Generator
    ) -> None:
        super().__init__(config, rng, self._draw_starts)
        self._settings, count = config.self_play, config.self_play.games
        self._openings = [Opening("", None, ()), *book]
        self._start_states = {0: self._game.initial()[0]}  # by opening, made on first use
        self._live, self._frozen = TreePlayer(config, rng), TreePlayer(config, rng)
        self._trajectories = Trajectories(
            count, bool(config.population.roles), config.network.draws
        )
        self._restarts, self._starts = Restarts(rng), [Start(self._start_states[0], 0)] * count
        self._plies, self._random_plies = np.zeros((2, count), np.int64)
        self._may_resign = np.zeros(count, bool)

    def _advance(self) -> int:
        self._live.equip(self._parameters.weights, self._parameters.intrinsic_reward)
        self._live.simulations = self._frozen.simulations = 0
        for _ in range(self._settings.plies):
            self._step()
        return self._live.simulations + self._frozen.simulations

    def _step(self) -> None:
        states, movers = self._info["state"], self._info["player"]
        members = self._pairing.members[np.arange(len(movers)), movers]
        actions = np.zeros(len(movers), np.int32)
        is_random = self._plies < self._random_plies
        actions[is_random] = sample_rows(self._info["action_mask"][is_random], self._rng)
        searches = self._search(states, members, ~is_random)
        for games, found, _ in searches:
            actions[games] = found.actions
            if self._settings.restart_share:
                self._keep_hardest(games, found.regrets)
        _, _, is_over, _, self._info = self._env.step(actions)
        played, values = self._info, np.zeros(len(movers), np.float32)
        for games, found, is_learned in searches:
            values[games] = self._remember(games, states[games], movers[games], found, is_learned)
        self._plies += 1
        self._end(is_over, played["payoff"] / np.float32(self._game.max_payoff), played["branches"])
        is_cut = self._plies >= self._settings.max_plies
        if self._settings.resign_value is not None:
            is_cut |= self._may_resign & ~is_over & (np.abs(values) >= self._settings.resign_value)
        if is_cut.any():
            _, self._info = self._env.reset(options={"reset_mask": is_cut})
            self._end(is_cut, values, played["branches"], is_cut=True)

    def _search(
        self, states: States, members: Array, is_searched: Bools
    ) -> list[tuple[Array, Findings, Bools]]:
        """For each network that has moves to make: its games, its findings, and which to learn."""
        count, full = self._config.population.members, self._config.search.simulations
        if self._pairing.snapshot is not None:
            self._frozen.equip(self._pairing.snapshot, self._parameters.intrinsic_reward)
        searches, is_frozen = [], members >= count
        for player, is_own in (self._live, ~is_frozen), (self._frozen, is_frozen):
            games = np.flatnonzero(is_searched & is_own)
            if not len(games):
                continue
            games = games[np.argsort(members[games], kind="stable")]  # Heads stay in the cache.
            is_full = self._rng.random(len(games)) >= self._settings.quick_share
            budgets = np.where(is_full, full, max(1, full // _QUICK_DIVISOR))
            found = player.move(states[games], members[games] % count, budgets)
            searches.append((games, found, is_full & ~is_frozen[games]))
        return searches

    def _keep_hardest(self, games: Array, regrets: Floats) -> None:
        table = self._env.table
        for game in games[self._restarts.hardest(regrets)].tolist():
            start = self._starts[game]
            line, plies = (*start.branches, *table.branches[game]), int(self._plies[game])
            self._restarts.add(Start(table.states[game].copy(), start.opening, line, plies))

    def _remember(
        self, games: Array, states: States, movers: Array, found: Findings, is_learned: Bools
    ) -> Floats:
        """Returns player 0's values of the moves."""
        seated = self._pairing.members[games] % self._config.population.members
        features = self._count_moves(games, movers, self._info["next_state"][games])
        rewards = [
            self._parameters.intrinsic_reward.rewards(features, seat) for seat in seated.T.copy()
        ]
        signs = (1 - 2 * movers).astype(np.float32)
        moves = {
            "state": states[:, : self._game.feature_width],
            "member": seated[np.arange(len(games)), movers],
            "legal": found.legal,
            "policy": found.policy,
            "player": movers,
            "is_learned": is_learned,
            "value": signs * found.values,
            "move_value": signs * found.move_values,
            "is_exact": found.is_exact,
            "rewards": np.column_stack(rewards),
        }
        if found.own_policy is not None:
            moves["own_policy"] = found.own_policy
        self._trajectories.add(games, moves)
        return moves["move_value"]

    def _end(
        self, has_ended: Bools, outcomes: Array, branches: Array, is_cut: bool = False
    ) -> None:
        games = np.flatnonzero(has_ended)
        if not len(games):
            return
        is_played_out, discount = self._is_played_out(games), self._config.search.discount
        for rows, td_lambda in (~is_played_out, self._settings.td_lambda), (is_played_out, 1.0):
            if len(some := games[rows]):
                samples = self._trajectories.finish(some, outcomes[some], td_lambda, discount)
                self._samples.append(samples)
        self._report(games, outcomes[games] * np.float32(self._game.max_payoff))
        for game in games.tolist() if self._settings.records else ():
            start = self._starts[game]
            _, position, moves = self._openings[start.opening]
            line = [*self._game.history(position, moves)[1], *start.branches, *branches[game]]
            self._record(game, position, line, None if is_cut else outcomes[game])
        self._begin(games)

    def _begin(self, games: Array) -> None:
        super()._begin(games)
        for game, start in zip(games.tolist(), self._drawn, strict=True):
            self._starts[game], self._plies[game] = start, start.plies
        random_plies = self._rng.integers(self._settings.random_plies + 1, size=len(games))
        is_fresh = [not (start.opening or start.plies) for start in self._drawn]
        self._random_plies[games] = np.where(is_fresh, random_plies, 0)
        may_resign = self._rng.random(len(games)) < _RESIGNING_SHARE
        self._may_resign[games] = may_resign & ~self._is_played_out(games)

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
        self._drawn = [Start(self._start_states[index], index) for index in drawn.tolist()]
        if share := self._settings.restart_share:
            for row in np.flatnonzero(self._rng.random(count) < share).tolist():
                self._drawn[row] = self._restarts.take() or self._drawn[row]
        return np.stack([start.state for start in self._drawn])
