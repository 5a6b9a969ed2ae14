"""One network choosing self-play moves, with exploration, and saying what it found.

In a league with roles, every search is main's, so that every member can learn from its result.
The member that moves chooses which moves the root tries, and adds its intrinsic reward afterwards.
"""

from typing import Any, NamedTuple

import numpy as np

from league.nets.network import NetworkEvaluator
from league.nets.policy_value import build_evaluator
from league.nets.weights import Weights
from league.population.diversity import MEAN_OVER_TURNS, IntrinsicReward
from league.search.mcts.forest import Forest
from league.search.mcts.gumbel import logit_scale
from league.search.roots import Roots, at_slots
from league.training.config import TrainConfig
from league_base.arrays import Array, Bools, Floats, Ints, States
from league_envs.core.game import PAD
from league_envs.core.registry import make_game
from league_envs.core.table import sample_rows

_DIRICHLET_TOTAL = 10.0  # Shared among the legal moves, as in KataGo.
_OPEN_VALUE = 0.8
_OVERRULED = 0.15  # Added to the regret where search takes a member's side against main.
_TINY = 1e-30


class Findings(NamedTuple):
    """Values are the mover's."""

    actions: Ints  # [B] to play
    legal: Array  # [B, W]
    policy: Array  # [B, W] the target
    values: Floats  # [B] of that policy
    move_values: Floats  # [B] of the action
    is_exact: Bools
    regrets: Floats  # [B] how far search moved the network's value, where the game is still open
    own_policy: Array | None  # [B, W] with the mover's intrinsic reward, if that is kept apart


class TreePlayer:
    def __init__(self, config: TrainConfig, rng: np.random.Generator) -> None:
        self._config, self._rng = config, rng
        self._game = config.with_diversity(make_game(config.game))
        self._width = min(self._game.max_legal, config.replay.moves or self._game.max_legal)
        self._action_type = np.int16 if self._game.num_actions < 2**15 else np.int32
        population = config.population
        self._has_roles = bool(population.roles)
        self._is_rewarded = population.members > 1 and population.diversity_weight > 0
        self._weights: Weights | None = None
        self._search: Forest | None = None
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
        before = search.roots()
        leanings = self._leanings(states, members, before)
        slots, policy = self._run(search, simulations, leanings)
        roots, own_policy = search.roots(), None
        self.simulations += int(search.spent.sum())
        if self._has_roles and self._is_rewarded:
            slots, own_policy = self._follow_reward(states, members, roots, slots, policy)
        values, best = (policy * roots.values).sum(axis=1), policy.argmax(axis=1)
        proposed = (np.log(before.prior + _TINY) + leanings).argmax(axis=1)
        is_overruled = (proposed == best) & (before.prior.argmax(axis=1) != best)
        regrets = np.abs(values - before.values[:, 0]) + _OVERRULED * is_overruled
        legal, (policy, own_policy) = self._fit_width(roots.actions, policy, own_policy)
        return Findings(
            at_slots(roots.actions, slots),
            legal,
            policy,
            values,
            at_slots(roots.values, slots),
            roots.is_solved,
            regrets * (np.abs(values) < _OPEN_VALUE),
            own_policy,
        )

    def _restart(self, states: States, members: Ints) -> Forest:
        latents = np.zeros_like(members) if self._has_roles else members
        strengths = self._intrinsic_reward.strengths[latents]
        if self._search is None:
            self._search = Forest(
                self._game,
                states,
                latents,
                self._network,
                self._config.search,
                discount=self._config.search.discount,
                reward=self._reward if self._is_rewarded and not self._has_roles else None,
                strengths=strengths,
            )
        else:
            self._search.restart(states, latents, strengths=strengths)
        return self._search

    def _leanings(self, states: States, members: Ints, roots: Roots) -> Floats:
        """[B, W] what turns main's log prior into that of the member that moves."""
        leanings: Floats = np.zeros(roots.prior.shape, np.float32)
        if self._has_roles and len(rows := np.flatnonzero(members)):
            found = self._network(states[rows], self._game.legal(states[rows]), members[rows])
            own: Array = (
                found.logits[:, : leanings.shape[1]] / self._config.search.prior_temperature
            )
            own = np.where(roots.is_allowed[rows], own - np.log(roots.prior[rows] + _TINY), -np.inf)
            leanings[rows] = np.maximum(own - own.max(axis=1, keepdims=True), -100)
        return leanings

    def _run(self, search: Forest, simulations: Array, leanings: Floats) -> tuple[Array, Floats]:
        """The slots to play, and the policies to learn."""
        config, shape = self._config.search, leanings.shape
        if config.method == "gumbel":
            noise = self._rng.gumbel(size=shape).astype(np.float32)
            return search.run_gumbel(simulations, noise + leanings, config)
        counts = search.roots().is_allowed.sum(axis=1, keepdims=True)
        noise = self._rng.gamma(_DIRICHLET_TOTAL / counts, size=shape).astype(np.float32)
        search.mix_priors(noise * np.exp(leanings), config.noise_share)
        search.run(simulations)
        policy = search.roots().policy()
        return sample_rows(policy**2, self._rng), policy

    def _follow_reward(
        self, states: States, members: Ints, roots: Roots, slots: Array, policy: Floats
    ) -> tuple[Array, Floats]:
        """The slots and policies again, with each searched move's intrinsic reward in its value."""
        strengths, own = self._intrinsic_reward.strengths[members], policy.copy()
        is_steered = (strengths != 0) & ~roots.is_solved
        is_weighed = is_steered[:, None] & (roots.visits > 0) & (policy > 0)
        rows, tried = np.nonzero(is_weighed)
        if not len(rows):
            return slots, own
        reached = self._game.step(states[rows], roots.actions[rows, tried])
        rewards = self._reward(reached, self._game.player(states)[rows], members[rows])
        # A placed piece stays, so one reward stands for the whole return.
        returns = strengths[rows] * rewards / MEAN_OVER_TURNS
        scales = logit_scale(roots.visits.max(axis=1), self._config.search.value_scale)
        logits = np.full(policy.shape, -np.inf)
        logits[rows, tried] = np.log(policy[rows, tried]) + scales[rows] * returns
        rows = np.unique(rows)
        own[rows] = np.exp(logits[rows] - logits[rows].max(axis=1, keepdims=True))
        own[rows] /= own[rows].sum(axis=1, keepdims=True)
        slots[rows] = sample_rows(own[rows], self._rng)
        return slots, own

    def _reward(self, states: States, searchers: Ints, members: Ints) -> Floats:
        return self._intrinsic_reward.rewards(self._game.occupancy(states, searchers), members)

    def _fit_width(
        self, actions: Ints, policy: Floats, own_policy: Floats | None
    ) -> tuple[Array, list[Any]]:
        """As replay keeps them. If moves must go, `policy` says which."""
        kept, is_cut = np.arange(actions.shape[1])[None], actions.shape[1] > self._width
        if is_cut:
            ranks = np.where(actions == PAD, 1, -policy)
            kept = np.argsort(ranks, axis=1, kind="stable")[:, : self._width]
        legal = np.full((len(actions), self._width), PAD, self._action_type)
        legal[:, : kept.shape[1]] = np.take_along_axis(actions, kept, axis=1)

        def fitted(policy: Floats) -> Array:
            padded, policy = np.zeros(legal.shape, np.float16), np.take_along_axis(policy, kept, 1)
            totals = policy.sum(axis=1, keepdims=True) + _TINY if is_cut else 1
            padded[:, : kept.shape[1]] = policy / totals
            return padded

        return legal, [fitted(policy), None if own_policy is None else fitted(own_policy)]
