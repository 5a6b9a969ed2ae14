"""One network choosing self-play moves, with exploration, and saying what it found."""

from typing import NamedTuple

import numpy as np

from league.nets.network import NetworkEvaluator
from league.nets.policy_value import build_evaluator
from league.nets.weights import Weights
from league.search.mcts.roots import at_slots
from league.search.mcts.search import Evaluation, Search
from league.team.diversity import IntrinsicReward
from league.training.config import TrainConfig
from league_envs._util.arrays import Array, Bools, Floats, Ints, States
from league_envs.core.game import PAD
from league_envs.core.registry import make_game
from league_envs.core.table import sample_rows

_DIRICHLET_TOTAL = 10.0  # Shared among the legal moves, as in KataGo.


class Findings(NamedTuple):
    """Values are the mover's."""

    actions: Ints  # [B] to play
    legal: Array  # [B, W]
    policy: Array  # [B, W] the target
    values: Floats  # [B] of that policy
    move_values: Floats  # [B] of the action
    is_exact: Bools


class TreePlayer:
    def __init__(self, config: TrainConfig, rng: np.random.Generator) -> None:
        self._config, self._rng, self._game = config, rng, make_game(config.game)
        self._width = min(self._game.max_legal, config.replay.moves or self._game.max_legal)
        self._action_type = np.int16 if self._game.num_actions < 2**15 else np.int32
        self._weights: Weights | None = None
        self._search: Search | None = None
        self._network: NetworkEvaluator
        self._intrinsic_reward: IntrinsicReward
        self.simulations = 0

    def equip(self, weights: Weights, intrinsic_reward: IntrinsicReward) -> None:
        config, self._intrinsic_reward = self._config, intrinsic_reward
        if self._weights is None:
            self._network = build_evaluator(
                self._game, config.network, config.population.members, weights
            )
        elif weights is not self._weights:
            self._network.load(weights)
        self._weights = weights

    def move(self, states: States, members: Ints, simulations: Array) -> Findings:
        search = self._restart(states, members)
        shape, config = (len(states), search.width), self._config.search
        if config.method == "gumbel":
            noise = self._rng.gumbel(size=shape).astype(np.float32)
            slots, policy = search.run_gumbel(simulations, noise)
            roots = search.roots()
        else:
            counts = search.roots().is_allowed.sum(axis=1, keepdims=True)
            noise = self._rng.gamma(_DIRICHLET_TOTAL / counts, size=shape).astype(np.float32)
            search.mix_priors(noise, config.noise_share)
            search.run(simulations)
            roots = search.roots()
            policy = roots.policy()
            slots = sample_rows(policy**2, self._rng)
        self.simulations += int(search.spent.sum())
        return Findings(
            at_slots(roots.actions, slots),
            *self._fit_width(roots.actions, policy),
            (policy * roots.values).sum(axis=1),
            at_slots(roots.values, slots),
            roots.is_solved,
        )

    def _restart(self, states: States, members: Ints) -> Search:
        strengths = self._intrinsic_reward.strengths[members]
        if self._search is None:
            population = self._config.population
            is_rewarded = population.members > 1 and population.diversity_weight > 0
            self._search = Search(
                self._game,
                states,
                members,
                self._evaluate,
                self._config.search,
                reward=self._reward if is_rewarded else None,
                strengths=strengths,
            )
        else:
            self._search.restart(states, members, strengths=strengths)
        return self._search

    def _evaluate(self, states: States, legal: Ints, members: Ints) -> Evaluation:
        return self._network(states, legal, members)

    def _reward(self, states: States, searchers: Ints, members: Ints) -> Floats:
        return self._intrinsic_reward.rewards(self._game.occupancy(states, searchers), members)

    def _fit_width(self, actions: Ints, policy: Floats) -> tuple[Array, Array]:
        if actions.shape[1] > self._width:
            ranks = np.where(actions == PAD, 1, -policy)
            kept = np.argsort(ranks, axis=1, kind="stable")[:, : self._width]
            actions = np.take_along_axis(actions, kept, axis=1)
            policy = np.take_along_axis(policy, kept, axis=1)
            policy = policy / policy.sum(axis=1, keepdims=True)
        legal = np.full((len(actions), self._width), PAD, self._action_type)
        padded = np.zeros(legal.shape, np.float16)
        legal[:, : actions.shape[1]], padded[:, : actions.shape[1]] = actions, policy
        return legal, padded
