"""What passes between the learner and self-play."""

from typing import NamedTuple, Protocol

import numpy as np

from league.nets.runtime.backend import Columns
from league.nets.weights import Weights
from league.population.diversity import IntrinsicReward
from league.population.payoff_table import Results
from league_base.arrays import Doubles


class ActorParameters(NamedTuple):
    """What self-play needs from the learner. Over Ray, its arrays are read-only."""

    version: int  # The learner step of `weights`.
    weights: Weights
    odds: Doubles  # As from `opponent_odds`.
    intrinsic_reward: IntrinsicReward
    snapshot: Weights | None  # Frozen, earlier weights to play against.


class Rollout(NamedTuple):
    samples: dict[str, Columns]  # By replay table. A table may be missing or empty.
    results: Results
    simulations: int
    records: str = ""  # Finished games in the game's record format, if they are to be kept.
    inputs: dict[str, Columns] | None = None  # By table, once the samples have been encoded.


class SelfPlay(Protocol):
    def play(self, parameters: ActorParameters) -> Rollout:
        """Advance the live games by a fixed amount of work, which should take under a second."""


def join_columns(parts: list[Columns]) -> Columns:
    parts = [part for part in parts if part] or [{}]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
