"""What varies between kinds of game. The loop, replay, checkpoints and tracking do not."""

from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from league.nets.backend import Columns, Tensors
from league.nets.weights import Weights
from league.storage.league_file import League
from league.team.diversity import IntrinsicReward
from league.team.payoff_table import Results
from league_envs._util.arrays import Doubles

if TYPE_CHECKING:
    from torch import Tensor, nn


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


class Method(Protocol):
    """It is sent to every worker, so it holds only plain data, and imports torch late."""

    # Whether no shape in `losses` depends on the data. Only then do replay and the whole step stay
    # on a GPU. Otherwise batches are CPU tensors, which `losses` moves to the network itself.
    has_static_step: bool

    def network(self) -> "nn.Module":
        """Untrained, on the CPU, drawn from torch's global generator."""

    def self_play(self, rng: np.random.Generator) -> SelfPlay: ...

    def augment(self, samples: Columns, rng: np.random.Generator) -> Columns:
        """The samples as they are to be stored, such as under a random symmetry."""

    def encode(self, samples: Columns) -> Columns:
        """More columns, which follow from these: the network's inputs. Checkpoints omit them."""

    def losses(self, network: "nn.Module", batches: dict[str, Tensors]) -> "dict[str, Tensor]":
        """Weighted terms by name, from one batch of each table that has samples."""

    def yardstick(self, league: League) -> dict[str, float]:
        """Fixed measures of strength, the headline first. They should take a second or two."""


def join_columns(parts: list[Columns]) -> Columns:
    parts = [part for part in parts if part] or [{}]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def seeded_network(method: Method, seed: int) -> "nn.Module":
    import torch

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        return method.network()
