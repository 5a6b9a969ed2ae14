"""Self-play by tree search."""

from collections.abc import Sequence

import numpy as np

from league.evaluation.books import Opening
from league.nets.runtime.backend import Columns
from league.recipes.alphazero.player import Findings, TreePlayer
from league.recipes.alphazero.restarts import Restarts
from league.recipes.alphazero.trajectories import Trajectories
from league.recipes.open_selfplay import OpenSelfPlay, Start
from league.training.config import TrainConfig
from league_base.arrays import Array, Bools, Floats, Ints, States

_QUICK_DIVISOR = 4


class TreeSelfPlay(OpenSelfPlay):
    def __init__(
        self, config: TrainConfig, book: Sequence[Opening], rng: np.random.Generator
    ) -> None:
        super().__init__(config, book, rng)
        self._live, self._frozen = TreePlayer(config, rng), TreePlayer(config, rng)
        self._trajectories = Trajectories(
            config.self_play.games, bool(config.population.roles), config.network.draws
        )
        self._restarts = Restarts(rng)

    def _advance(self) -> int:
        self._live.equip(self._parameters.weights, self._parameters.intrinsic_reward)
        self._live.simulations = self._frozen.simulations = 0
        for _ in range(self._settings.plies):
            self._step()
        return self._live.simulations + self._frozen.simulations

    def _search(self, games: Array, states: States, members: Ints) -> Ints:
        """The live network and the frozen one each search their own games."""
        count, full = self._config.population.members, int(self._simulations)
        if self._pairing.snapshot is not None:
            self._frozen.equip(self._pairing.snapshot, self._parameters.intrinsic_reward)
        actions, is_frozen = np.zeros(len(games), np.int32), members >= count
        self._searches: list[tuple[Array, Findings, Bools]] = []
        for player, is_own in (self._live, ~is_frozen), (self._frozen, is_frozen):
            if not len(rows := np.flatnonzero(is_own)):
                continue
            rows = rows[np.argsort(members[rows], kind="stable")]  # Heads stay in the cache.
            is_full = self._rng.random(len(rows)) >= self._settings.quick_share
            budgets = np.where(is_full, full, max(1, full // _QUICK_DIVISOR))
            found = player.move(states[rows], members[rows] % count, budgets)
            self._searches.append((rows, found, is_full & ~is_frozen[rows]))
            actions[rows] = found.actions
            if self._settings.restart_share:
                self._keep_hardest(games[rows], found.regrets)
        return actions

    def _keep_hardest(self, games: Array, regrets: Floats) -> None:
        table = self._env.table
        for game in games[self._restarts.hardest(regrets)].tolist():
            start = self._starts[game]
            line, plies = (*start.branches, *table.branches[game]), int(self._plies[game])
            self._restarts.add(Start(table.states[game].copy(), start.opening, line, plies))

    def _remember(self, games: Array, states: States, movers: Ints) -> Floats:
        values = np.zeros(len(games), np.float32)
        for rows, found, is_learned in self._searches:
            values[rows] = self._add(games[rows], states[rows], movers[rows], found, is_learned)
        return values

    def _add(
        self, games: Array, states: States, movers: Array, found: Findings, is_learned: Bools
    ) -> Floats:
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

    def _finish(self, games: Array, outcomes: Floats, td_lambda: float) -> Columns:
        return self._trajectories.finish(games, outcomes, td_lambda, self._config.search.discount)

    def _other_start(self) -> Start | None:
        share = self._settings.restart_share
        return self._restarts.take() if share and self._rng.random() < share else None
