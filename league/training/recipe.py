"""What varies between kinds of game. The loop, replay, checkpoints and tracking do not."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from league.agents.agent import Agent
from league.nets.runtime.backend import Columns, Tensors
from league.population.league import League
from league.training.config import TrainConfig
from league.training.rollouts import SelfPlay
from league_base.errors import InputError
from league_base.settings import Settings
from league_envs.core.game import Game
from league_envs.core.registry import make_game

if TYPE_CHECKING:
    from torch import Tensor, nn

    from league.evaluation.matches.players import Player


class Exploit(NamedTuple):
    """What `league exploit` asks for."""

    simulations: int | None = None
    rule: str | None = None
    member: int | None = None
    seed: int = 0
    # For a bound from played hands, where the whole strategy is too large to tabulate:
    hands: int | None = None
    bets: str | Sequence[float] | None = None
    on_hand: Callable[[int], None] | None = None
    wait: int | None = None


class ResourceEstimate(NamedTuple):
    """What a recipe asks of the machine. Sizes are lower bounds."""

    searches_on_gpu: bool = False  # Whether self-play gains from an inference actor.
    sample_bytes: int = 0  # In replay, encoded.
    step_bytes: int = 0  # For each sample of a batch, during a step.
    game_bytes: int = 0  # For each live game, during a search.


class Recipe(ABC):
    """Joins a game to an algorithm. Advice needs no torch, so a recipe imports that late.

    It is sent to every worker, so it holds only plain data.
    """

    sections: ClassVar[Mapping[str, type[Settings]]] = {}  # Its own, by their keys in the config.
    defaults: ClassVar[Mapping[str, Any]] = {}  # Beneath any preset of this recipe.
    # Whether no shape in `losses` depends on the data. Only then do replay and the whole step stay
    # on a GPU. Otherwise batches are CPU tensors, which `losses` moves to the network itself.
    has_static_step = True
    is_tabular = True  # Whether `exploit` gives the league's whole strategy.
    has_elo = False  # Whether a run is rated against its own snapshots, by `Agent.choose`.

    def __init__(self, config: TrainConfig) -> None:
        self.config = config

    @property
    def game(self) -> Game:
        return make_game(self.config.game)

    # A recipe that has a game's name is asked these about that game.

    @classmethod
    def suits(cls, game: Game) -> bool:
        """Whether it is the default for the game with these options."""
        return True

    @classmethod
    def preset(cls, game: Game) -> str | None:
        """The preset from which the game's defaults come, if not the one of its name."""
        return None

    @classmethod
    def baseline(
        cls, game: Game, name: str, rng: np.random.Generator, **settings: Any
    ) -> "Player | None":
        """The game's own version of a player such as `random` or `mcts`, if it has one."""
        return None

    # Training

    @abstractmethod
    def network(self) -> "nn.Module":
        """Untrained, on the CPU, drawn from torch's global generator."""

    def search_network(self) -> "nn.Module":
        """What an inference actor runs: the same weights, with `forward(inputs)` for search."""
        return self.network()

    def resource_estimate(self) -> ResourceEstimate:
        return ResourceEstimate()

    @abstractmethod
    def self_play(self, rng: np.random.Generator) -> SelfPlay: ...

    def augment(self, samples: Columns, rng: np.random.Generator) -> Columns:
        """The samples as they are to be stored, such as under a random symmetry."""
        return samples

    def encode(self, samples: Columns) -> Columns:
        """More columns, which follow from these: the network's inputs. Checkpoints omit them."""
        return {}

    @abstractmethod
    def losses(self, network: "nn.Module", batches: dict[str, Tensors]) -> "dict[str, Tensor]":
        """Weighted terms by name, from one batch of each table that has samples."""

    def calibrate(self, league: League) -> League | None:
        """After training: the league with its `mixture_weights`, if it has any."""
        return None

    # Play and measurement

    @abstractmethod
    def agent(self, league: League) -> Agent: ...

    def yardstick(self, league: League) -> dict[str, float]:
        """Fixed measures of strength, the headline first. They should take a second or two."""
        from league.evaluation.yardstick import measure_strength

        return measure_strength(self.agent(league))

    def exploit(self, league: League, asked: Exploit) -> Any:
        """What a best response wins, as an object with a `summary`."""
        from league.evaluation.exploitability import exploit_pure

        self._require_exact(asked)
        return exploit_pure(self.agent(league), asked.simulations, asked.rule, asked.member)

    def _require_exact(self, asked: Exploit) -> None:
        if (asked.hands, asked.wait) != (None, None) or asked.bets is not None:
            raise InputError(
                f"{self.game.spec} is measured exactly; leave out the hands, bets and wait"
            )


def seeded_network(recipe: Recipe, seed: int) -> "nn.Module":
    import torch

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        return recipe.network()
