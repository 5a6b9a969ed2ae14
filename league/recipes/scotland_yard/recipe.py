"""Student of Games' method for Scotland Yard on a large map.

A game is 150 plies long and a search sees a few of them. So each search's values are corrected by
what the later searches of its game found, as in Retrace(λ) (Munos et al., 2016).
"""

from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from league.nets.backend import Tensors
from league.recipes.scotland_yard.yardstick import score_against_baseline
from league.recipes.student_of_games.large_selfplay import LargeSelfPlay
from league.recipes.student_of_games.recipe import StudentOfGames
from league.recipes.student_of_games.samples import TABLE, rows_of
from league.recipes.student_of_games.searched_rules import searched_rules
from league.search.gtcfr.beliefs import Roots, Solution
from league.storage.league_file import League
from league.training.config import TrainConfig
from league.training.method import Columns, join_columns
from league_envs._util.arrays import Array, Doubles, Ints
from league_envs.games.scotland_yard.features import station_features
from league_envs.games.scotland_yard.searched import SearchedScotlandYard

if TYPE_CHECKING:
    from torch import Tensor, nn

_YARDSTICK_GAMES, _YARDSTICK_SIMULATIONS, _YARDSTICK_PLAYOUTS = 24, 2, 100


class Step(NamedTuple):
    """One ply of a game, as the detectives' search saw it."""

    sample: Columns
    expected: Doubles  # [H] Mr X's worth after the branch that was taken
    # A surprise at each of `targets` passes back to its station in `sources`, by its share.
    sources: Ints
    targets: Ints
    shares: Doubles


def corrected(steps: list[Step], trace: float) -> Columns:
    """The samples of a finished game. Its last step's `expected` is exact."""
    samples = join_columns([step.sample for step in steps])
    worth = samples["worth"].astype(np.float64)
    for ply in range(len(steps) - 2, -1, -1):
        _, expected, sources, targets, shares = steps[ply]
        surprises = shares * (worth[ply + 1] - expected)[targets]
        worth[ply] += trace * np.bincount(sources, surprises, len(expected))
    return samples | {"worth": worth.clip(-1, 1).astype(np.float16)}


class ScotlandYardSelfPlay(LargeSelfPlay):
    _rules: SearchedScotlandYard

    def __init__(self, config: TrainConfig, rng: np.random.Generator) -> None:
        super().__init__(config, rng)
        self._steps: list[list[Step]] = [[] for _ in range(config.self_play.games)]

    def _samples_of(self, roots: Roots, solution: Solution) -> Columns:
        return {
            "state": roots.states.astype(np.int16),
            "member": roots.members.copy(),
            "belief": solution.beliefs[:, 0].astype(np.float16),
            "worth": solution.worth[:, 0].astype(np.float16),
        }

    def _learn(self, rows: Array, roots: Roots, solution: Solution, branches: Ints) -> None:
        samples, moves = self._samples_of(roots, solution), self._rules.moves(roots.states)
        players, everywhere = self._rules.player(roots.states), np.arange(self._rules.num_private)
        randomness = self._config.sound.random_moves
        for at in np.flatnonzero(rows % 2):
            own = np.arange(moves.first[at], moves.first[at + 1])
            taken = own[moves.branch[own] == branches[at]]
            sources, targets = moves.private[taken], moves.next_private[taken]
            shares = solution.policy[at, sources, moves.action[taken]]
            if players[at] == 0:
                shown = np.bincount(sources, shares, len(everywhere))
                shares = shares / np.maximum(shown, shown @ solution.beliefs[at, 0])[sources]
            else:
                sources = targets = everywhere
                drawn = (1 - randomness) * shares + randomness / len(own)
                shares = np.minimum(shares / drawn, 1)
            expected = solution.children.worth[solution.child_index[at, branches[at]], 0].copy()
            step = Step(rows_of(samples, np.array([at])), expected, sources, targets, shares)
            self._steps[rows[at] // 2].append(step)

    def _conclude(self, games: Array) -> None:
        for game in games:
            self._samples.append(corrected(self._steps[game], self._config.self_play.td_lambda))
            self._steps[game] = []


class ScotlandYardRecipe(StudentOfGames):
    has_static_step = False  # A batch has a row for each suspected station.

    @property
    def _rules(self) -> SearchedScotlandYard:
        return cast(SearchedScotlandYard, searched_rules(self._config))

    def network(self) -> "nn.Module":
        from league.recipes.scotland_yard.network import ScotlandYardNet

        return ScotlandYardNet(self._rules, self._config.network, self._config.population.members)

    def self_play(self, rng: np.random.Generator) -> ScotlandYardSelfPlay:
        return ScotlandYardSelfPlay(self._config, rng)

    def encode(self, samples: Columns) -> Columns:
        return {}

    def losses(self, network: "nn.Module", batches: dict[str, Tensors]) -> "dict[str, Tensor]":
        """Half of a sample's weight follows the belief, and half is spread over its stations."""
        import torch

        rules, device = self._rules, next(network.parameters()).device
        batch = {name: column.numpy() for name, column in batches[TABLE].items()}
        states, beliefs = batch["state"].astype(np.int64), batch["belief"].astype(np.float64)
        first, stations, features = station_features(rules.layout, rules.atlas, states, beliefs)
        owners = np.repeat(np.arange(len(states)), np.diff(first))
        belief = beliefs[owners, stations].astype(np.float32)
        weight = (belief + 1 / np.diff(first)[owners]).astype(np.float32) / (2 * len(states))
        columns = rules.observe(states), batch["member"], owners, features, belief
        wanted = batch["worth"][owners, stations].astype(np.float32), weight
        *inputs, targets, weights = (torch.from_numpy(c).to(device) for c in (*columns, *wanted))
        errors = (network(*inputs) - targets).square()
        return {"value": self._config.learner.value_weight * (errors * weights).sum()}

    def yardstick(self, league: League) -> dict[str, float]:
        budgets = _YARDSTICK_GAMES, _YARDSTICK_SIMULATIONS, _YARDSTICK_PLAYOUTS
        return {"score_against_mcts": score_against_baseline(league, *budgets)}
