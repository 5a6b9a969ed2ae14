"""A policy-and-value network under Monte Carlo tree search, alone or as a team in one tree."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np

from league.agents.perfect.agent import SearchAgent
from league.nets.all_heads import AllHeads, RepeatedHeads
from league.nets.blend import Blend
from league.nets.mixture import Mixture
from league.nets.network import NumbaEvaluator
from league.nets.policy_value import build_evaluator, build_heads
from league.nets.runtime.device import current_place
from league.population.diversity import intrinsic_reward
from league.population.league import League
from league.population.mixture_weights import MixtureWeights
from league.recipes.alphazero.advice_budget import advice_simulations
from league.search.config import PlayConfig
from league.search.interface import (
    JOINT,
    Credit,
    JointSearch,
    Predictor,
    Ranges,
    Scope,
    Search,
    Searcher,
)
from league.search.mcts.evaluator import Evaluator, values_of
from league.search.mcts.forest import MAX_LEAVES, Forest
from league.search.mcts.tree import EDGE
from league.search.mcts.tree_search import SIMULATIONS_AT_DEPTH_0, TreeSearch
from league.search.roots import Roots
from league_base.arrays import Array, Bools, Doubles, Floats, Ints, States
from league_envs.core.game import PAD

_BYTES_AT_ONCE = 512 << 20
_PROPOSALS_SHARE = 0.3  # Of the root's prior, where the other members are heard only there.
_TUNED_FACTOR = 2.5  # A multiplier is tried from its value over this, to its value times this.
_TUNED = {"exploration_growth": (0, 0.5), "unvisited_penalty": (0, 0.6), "backup_sharpness": (0, 8)}


class PolicyAndValue(Predictor):
    """`evaluator` is by default the league's own network."""

    def __init__(self, league: League, evaluator: Evaluator | None = None) -> None:
        super().__init__(league.game, league.members)
        parts = self.game, league.config.network, league.members, league.weights
        self.evaluator = own = evaluator or build_evaluator(*parts)
        self._heads: Callable[[], AllHeads] = partial(RepeatedHeads, self.game, own)
        if isinstance(own, AllHeads):
            self._heads = lambda: own
        elif isinstance(own, NumbaEvaluator) and not league.config.network.draws:
            return  # A pass for each member spares loading torch.
        elif evaluator is None and isinstance(device := current_place(), str):
            self._heads = cache(partial(build_heads, *parts, device))
        else:
            return  # A plain evaluator has no word on draws.
        self.predicts_draws = league.config.network.draws

    @property
    def heads(self) -> AllHeads:
        return self._heads()

    def values(self, states: States, members: Ints) -> Floats:
        return values_of(self.game, self.evaluator, states, members)

    def policies(self, states: States) -> Floats:
        legal, members = self.game.legal(states), np.arange(self.members, dtype=np.int32)
        logits = self.heads.policies(states, legal, self.heads.opinions(states, members).embeddings)
        logits = np.where(legal[:, None] == PAD, -np.inf, logits)
        weights = np.exp(logits - logits.max(axis=2, keepdims=True))
        return weights / weights.sum(axis=2, keepdims=True)

    def draw_chances(self, states: States) -> Doubles:
        logits = self.heads.opinions(states, np.zeros(1, np.int32)).draw_logits[:, 0, 0]
        return (1 + np.tanh(logits.astype(np.float64) / 2)) / 2


class TreeSearcher(Searcher):
    section = "play"
    rules = JOINT, "visit", "value", "lcb", "gap"
    league: League
    network: PolicyAndValue
    settings: PlayConfig

    def __init__(self, league: League, network: PolicyAndValue) -> None:
        super().__init__(league, network)
        self.settings, self._discount = league.config.play, league.config.search.discount
        roles = league.config.population.member_roles
        self._weights = league.mixture_weights or MixtureWeights.by_roles(roles, league.members)
        self._is_heard = np.any(self._weights.policy, axis=0)
        node_bytes = 8 * self.game.state_width + EDGE.itemsize * self.game.max_legal
        self.simulations_at_once = min(self.simulations_at_once, _BYTES_AT_ONCE // node_bytes)
        self.advice_simulations = advice_simulations(league, self.default_simulations)

    def begin(self, states: States, members: Ints, seeds: Array | None, scope: Scope) -> Search:
        options: dict[str, Any] = {"max_leaves": MAX_LEAVES, "jitter": seeds}
        if self.settings.style and self.league.standings:
            options |= self._styles(members)
        parts = self.game, states, members, self.network.evaluator, self.settings
        plant = partial(Forest, *parts, discount=self._discount, **options)
        return TreeSearch(plant, scope, self.settings.keep_tree)

    def begin_jointly(self, states: States, members: list[int], scope: Scope) -> JointSearch:
        priors = self.network.policies(states)[:, members]
        if self._hears_leaves:
            mixture, settings = _team_parts(self._weights, len(members), self.settings)
            plant = partial(self._plant, states, Blend(self.network.heads, mixture), settings)
        else:
            plant = partial(self._plant_for_proposals, states, priors)
        return JointTree(plant, scope, self.settings.keep_tree, priors, self._is_heard[members])

    @property
    def _hears_leaves(self) -> bool:
        """Members without roles share their blind spots, so only the root is worth their time."""
        has_roles = bool(self.league.config.population.roles)
        return bool(self.league.parts) or (has_roles and self.settings.team_at_leaves)

    def _plant(self, states: States, evaluator: Evaluator, settings: PlayConfig) -> Forest:
        parts = self.game, states, np.zeros(len(states), np.int32), evaluator, settings
        return Forest(*parts, discount=self._discount, max_leaves=MAX_LEAVES)

    def _plant_for_proposals(self, states: States, priors: Floats) -> Forest:
        forest = self._plant(states, self.network.evaluator, self.settings)
        temperature = self.settings.prior_temperature * self.settings.root_temperature
        others = priors[:, 1:, : forest.width].mean(axis=1) ** (1 / temperature)
        forest.mix_priors(others, _PROPOSALS_SHARE)
        return forest

    def tuning_ranges(self, is_joint: bool) -> Ranges:
        """The joint tree has its own multipliers, which leave a lone member's constants alone."""
        lone, team = ("exploration", "prior_temperature"), ("team_exploration", "team_temperature")
        keys = *(team if is_joint and self._hears_leaves else lone), "root_temperature"
        scaled = {key: getattr(self.settings, key) for key in keys}
        return {k: (v / _TUNED_FACTOR, v * _TUNED_FACTOR) for k, v in scaled.items()} | _TUNED

    def simulations_for_depth(self, depth: int) -> float:
        return SIMULATIONS_AT_DEPTH_0 << min(depth, 30)

    def _styles(self, members: Ints) -> dict[str, Any]:
        """The intrinsic rewards with which the members ended their training."""
        config = self.league.config
        game = config.with_diversity(self.game)
        styles = intrinsic_reward(self.league.standings["occupancy"], config.population)

        def reward(states: States, searchers: Ints, latents: Ints) -> Floats:
            return styles.rewards(game.occupancy(states, searchers), latents)

        return {"reward": reward, "strengths": self.settings.style * styles.strengths[members]}


@lru_cache(32)
def _team_parts(
    weights: MixtureWeights, members: int, settings: PlayConfig
) -> tuple[Mixture, PlayConfig]:
    return weights.mixture(members, settings.uncertainty_power), settings.for_team()


class JointTree(TreeSearch, JointSearch):
    def __init__(
        self,
        plant: Callable[[], Forest],
        scope: Scope,
        keeps_trees: bool,
        priors: Floats,
        is_heard: Bools,
    ) -> None:
        super().__init__(plant, scope, keeps_trees)
        self._priors, self._is_heard = priors[:, :, : self.forest.width], is_heard

    def credit(self, roots: Roots) -> Credit:
        """The move is main's if main would have tried it first. Else it is the idea of the member
        that thought it likeliest. Each of the others proposes its own first choice."""
        best, priors = roots.best_slots(), self._priors * roots.is_allowed[:, None]
        rows = np.arange(len(best))
        scores, slots = priors[rows, :, best], (priors - ~roots.is_allowed[:, None]).argmax(axis=2)
        credited = np.where(slots[:, 0] == best, 0, (scores * self._is_heard).argmax(axis=1))
        slots[rows, credited] = best
        return Credit(credited, slots, scores)

    def reason(self, credit: Credit, row: int, names: list[str]) -> str:
        assert credit.scores is not None
        credited, scores = int(credit.places[row]), credit.scores[row]
        shown = f"{names[credited]} gave it {scores[credited]:.0%}"
        if credited:
            shown += f", against {scores[0]:.0%} from {names[0]}"
        if scores[credited] < 0.005:
            shown = "no member expected it: the search found it"
        return f"One tree heard all {len(names)} members, and chose this move. Before it, {shown}."


class TreeAgent(SearchAgent):
    """Tree search over any `evaluator`; by default the league's policy-and-value network."""

    def __init__(self, league: League, evaluator: Evaluator | None = None) -> None:
        self.network = PolicyAndValue(league, evaluator)
        self.evaluator = self.network.evaluator
        super().__init__(league, TreeSearcher(league, self.network))
