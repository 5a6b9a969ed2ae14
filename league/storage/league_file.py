"""A trained league, and the one file that holds it."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from league.nets.weights import Weights
from league.storage.archive import Format, under_prefix, with_prefix
from league.team.config import LeagueConfig
from league.team.specialists import Specialists, Specialty
from league_envs._util.arrays import Array
from league_envs._util.errors import InputError
from league_envs.core.game import Game
from league_envs.core.registry import make_game, recorded_game

FORMAT = Format("league", 1)


@dataclass(frozen=True)
class League:
    config: LeagueConfig
    weights: Weights
    standings: dict[str, Array] = field(default_factory=dict)  # as in `PayoffTable.arrays`
    games: int = 0
    learner_steps: int = 0
    thresholds: dict[int, float] = field(default_factory=dict)  # The run-off's, by budget.
    specialists: Specialists = field(default_factory=Specialists)

    @property
    def game(self) -> Game:
        return make_game(self.config.game)

    @property
    def members(self) -> int:
        return self.config.population.members

    def check_member(self, member: int) -> None:
        if not 0 <= member < self.members:
            raise InputError(f"there is no member {member}; choose from 0 to {self.members - 1}")

    def pack(self, half: bool = False) -> bytes:
        """The file's content. `half` stores the weights as float16, at half the size."""
        facts = {
            "config": self.config.model_dump(mode="json", include=set(LeagueConfig.model_fields)),
            "game_version": self.game.version,
            "games": self.games,
            "learner_steps": self.learner_steps,
            "thresholds": list(self.thresholds.items()),
            "specialists": self.specialists.openings,
        }
        dtype = np.float16 if half else np.float32
        weights = {
            name: array.astype(dtype, copy=False) if array.dtype.kind == "f" else array
            for name, array in self.weights.items()
        }
        arrays = with_prefix("weights", weights) | with_prefix("standings", self.standings)
        return FORMAT.pack(facts, arrays)


def read_league(path: Path) -> League:
    facts, arrays = FORMAT.read(path)
    config = LeagueConfig.parse(facts["config"])
    check_game_version(path, config.game, facts["game_version"])
    weights = {
        name: array.astype(np.float32) if array.dtype.kind == "f" else array
        for name, array in under_prefix("weights", arrays).items()
    }
    standings = under_prefix("standings", arrays)
    counts, thresholds = (facts["games"], facts["learner_steps"]), dict(facts.get("thresholds", ()))
    specialists = Specialists(tuple(Specialty(*row) for row in facts.get("specialists", ())))
    return League(config, weights, standings, *counts, thresholds, specialists)


def check_game_version(path: Path, spec: str, version: int) -> None:
    """A user's file is not run for this: its digest is in the spec."""
    game = recorded_game(spec)
    if game is not None and version != game.version:
        raise InputError(
            f"{path} was trained on version {version} of {game.name}, and this release has "
            f"version {game.version}; use the release that trained it"
        )
