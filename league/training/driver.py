"""What every kind of self-play shares: live games, their seating, their results and records."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import numpy as np

from league.nets.runtime.backend import Columns
from league.population.payoff_table import Results
from league.training.config import TrainConfig
from league.training.pairing import Pairing
from league.training.rollouts import ActorParameters, Rollout, join_columns
from league_base.arrays import Array, Floats, States
from league_envs.core.registry import make_game
from league_envs.wrappers.vector import GameVectorEnv


class SelfPlayDriver(ABC):
    """All of a worker's games are in one Gymnasium vector environment. A subclass moves them."""

    table: str  # Replay's, for its samples.

    def __init__(
        self,
        config: TrainConfig,
        rng: np.random.Generator,
        draw_starts: Callable[[int], States] | None = None,
    ) -> None:
        self._config, self._rng, count = config, rng, config.self_play.games
        self._game = config.with_diversity(make_game(config.game).for_self_play())
        self._env = GameVectorEnv(self._game, count, draw_starts)
        self._pairing = Pairing(config.population, count, rng)
        self._features = np.zeros((count, 2, self._game.occupancy_size), np.float32)
        self._moves_made = np.zeros((count, 2, 1), np.float32)
        self._info: dict = {}

    def play(self, parameters: ActorParameters) -> Rollout:
        self._parameters = parameters
        self._samples: list[Columns] = []
        self._results, self._records = [Results.none(self._game)], [""]
        if not self._info:
            self._deal()
            self._begin(np.arange(self._config.self_play.games))
        simulations = self._advance()
        samples = {self.table: join_columns(self._samples)}
        return Rollout(samples, Results.join(self._results), simulations, "".join(self._records))

    def _deal(self) -> None:
        _, self._info = self._env.reset(seed=int(self._rng.integers(2**63)))

    @abstractmethod
    def _advance(self) -> int:
        """Play on, adding to `_samples`. Returns the simulations that this took."""

    def _begin(self, games: Array) -> None:
        """The environment has dealt these games anew."""
        self._pairing.seat(games, self._parameters)
        self._features[games] = self._moves_made[games] = 0

    def _count_moves(self, games: Array, movers: Array, reached: States) -> Floats:
        """Adds the moves' diversity features to their movers' occupancies, and returns them."""
        features = self._game.occupancy(reached, movers)
        self._features[games, movers] += features
        self._moves_made[games, movers] += 1
        return features

    def _report(self, games: Array, payoffs: Floats) -> None:
        """These games have ended, or have been cut, with these payoffs for player 0."""
        made = self._moves_made[games]
        occupancies: Array = self._features[games] / np.where(made > 0, made, np.float32(np.nan))
        self._results.append(Results(self._pairing.members[games], payoffs, occupancies))

    def _record(
        self, game: int, position: str | None, branches: Sequence[int], payoff: float | None
    ) -> None:
        """A game that was cut has no payoff."""
        count = self._config.population.members
        names = [
            f"member {member % count}" + " (snapshot)" * (member >= count)
            for member in self._pairing.members[game].tolist()
        ]
        result = "*" if payoff is None else "1-0" if payoff > 0 else "0-1" if payoff else "1/2-1/2"
        tags = {"Event": "self-play", **dict(zip(self._game.record_seats, names, strict=True))}
        self._records.append(
            self._game.format_record(position, branches, tags | {"Result": result})
        )
